#' Say where two populations differ
#'
#' One screen about a table of rules: the largest differences in single columns, the columns that
#' the rules involve most, and the rules with the best evidence as sentences. In R Markdown it
#' prints as text and lists.
#'
#' * **Single columns** do not depend on the thresholds. Each column is shown by its value whose
#'   shares lie furthest apart, among those that Fisher's test finds significant once adjusted for
#'   all the values of all the columns. Shares are of the rows where the column is known, and a
#'   value under 1% in both populations is passed over. [druid()] records the ten largest;
#'   [evaluate_rules()] records none.
#' * **Columns** are counted among the significant rules with no needless condition. If there are
#'   none, they are counted among all the rules.
#' * **Rules** are the significant ones with the best evidence, one for each column that stands in
#'   a head. A rule with an empty body is not repeated if it is among the single columns.
#'
#' @param object A result of [druid()], [distinct_rules()] or [evaluate_rules()].
#' @param ... Must be empty.
#' @param n The most entries in each part.
#' @return A list of class `druid_summary`, with the sentences of the `header` and three tibbles:
#'   `differences`, `columns` and `rules`. The first and last have a `sentence` column.
#' @export
#' @examples
#' summary(druid(as.data.frame(Titanic), by = Survived, counts = Freq))
summary.druid_rules <- function(object, ..., n = 5) {
  if (!is_rule_table(object)) {
    return(NextMethod())
  }
  check_no_dots(...)
  check_whole(n, 0, allow_infinite = TRUE)
  call <- current_env()
  record <- record_of(object)
  differences <- utils::head(recorded_differences(record), n)
  is_repeat <- object$length == 0 & object$head %in% differences$head
  best <- best_rules(object[is_significant(object) & !is_repeat, ], Inf)
  best <- as_tibble(best[!duplicated(best$head), ])
  counted <- leading_rules(object)

  tables <- list(differences, best, counted)
  text <- function(part) unlist(lapply(tables, `[[`, part))
  parsed <- parse_pairs(text("body"), text("head"), call = call)
  table_of <- rep(seq_along(tables), vapply(tables, nrow, 1L))
  own <- lapply(seq_along(tables), function(i) pick_given(parsed, table_of == i))
  differences$sentence <- finding_sentences(differences, own[[1]], record)
  shown <- utils::head(which(!duplicated(head_columns(own[[2]]$head))), n)
  best <- best[shown, ]
  best$sentence <- finding_sentences(best, pick_given(own[[2]], shown), record)
  structure(
    list(
      header = rule_header(object, marks = FALSE),
      differences = differences,
      columns = utils::head(column_involvement(own[[3]]), n),
      rules = best,
      n_different = record$differences$n,
      counted = describe_leading(counted)
    ),
    class = "druid_summary"
  )
}

recorded_differences <- function(record) {
  found <- record$differences
  tibble::tibble(
    body = "TRUE",
    head = as.character(found$condition),
    confidence1 = as.double(found$confidence1),
    confidence2 = as.double(found$confidence2),
    p_adjusted = as.double(found$p_adjusted)
  )
}

# The rules that pass both tests, or all if none does.
leading_rules <- function(rules) {
  if (any(passes_both(rules))) rules[passes_both(rules), ] else rules
}

describe_leading <- function(rules) {
  paste0(
    count_of(nrow(rules), if (any(passes_both(rules))) "significant rule" else "rule"),
    if (any(passes_both(rules))) " with no needless condition",
    if (!any(is_significant(rules))) ", none significant"
  )
}

column_involvement <- function(parsed) {
  bodies <- split_conditions(parsed$body)$column
  heads <- head_columns(parsed$head)
  column <- unique(c(bodies, heads))
  count <- function(uses) tabulate(match(uses, column), length(column))
  table <- tibble::tibble(column, in_body = count(bodies), in_head = count(heads))
  table[order(-table$in_body - table$in_head, enc2utf8(column), method = "radix"), ]
}

# Each rule as a sentence that starts with the population where its confidence is higher.
finding_sentences <- function(rules, parsed, record) {
  body <- readable_rules(parsed$body, record$value_labels)
  head <- readable_rules(parsed$head, record$value_labels)
  head <- sub(" is (missing|known)$", " \\1", head)
  names <- population_labels(record)
  if (is_named_by_column(record)) {
    names <- paste("those with", names)
  }
  higher <- ifelse(rules$confidence1 >= rules$confidence2, 1, 2)
  sprintf(
    "%s%s of %s have %s, against %s of %s.",
    ifelse(nzchar(body), paste0("Among rows where ", body, ", "), ""),
    format_share(pmax(rules$confidence1, rules$confidence2)), names[higher], head,
    format_share(pmin(rules$confidence1, rules$confidence2)), names[3 - higher]
  )
}

# Titled lists of sentences.
summary_sections <- function(x) {
  columns <- x$columns
  sections <- list(
    if (!is.null(x$n_different)) {
      list(
        title = if (x$n_different == 0) {
          "No column differs significantly on its own"
        } else {
          sprintf("Largest differences in one column (%s significant)", format_count(x$n_different))
        },
        items = x$differences$sentence
      )
    },
    if (nrow(columns) > 0) {
      list(
        title = sprintf("Columns most involved (in %s)", x$counted),
        items = sprintf(
          "%s: in %s and %s", plain_text(columns$column),
          vapply(columns$in_body, count_of, "", "body", "bodies"),
          vapply(columns$in_head, count_of, "", "head")
        )
      )
    },
    if (nrow(x$rules) > 0) {
      title <- "Rules with the best evidence (one for each head column)"
      list(title = title, items = x$rules$sentence)
    }
  )
  Filter(Negate(is.null), sections)
}

#' @export
print.druid_summary <- function(x, ..., width = getOption("width")) {
  check_whole(width, 1, allow_infinite = TRUE)
  writeLines(comment_lines(x$header, width))
  for (section in summary_sections(x)) {
    items <- lapply(section$items, strwrap, min(width, 10000), initial = "- ", prefix = "  ")
    writeLines(c("", cli::style_bold(strwrap(section$title, min(width, 10000))), unlist(items)))
  }
  invisible(x)
}
