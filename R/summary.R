#' Say where two populations differ
#'
#' One screen about a table of rules: the largest differences in single columns, the columns that
#' the rules involve most, and the rules with the best evidence as sentences. In R Markdown it
#' prints as text and lists.
#'
#' * **Single columns** do not depend on the thresholds. Each column is shown by its value or bin
#'   whose shares lie furthest apart, among those that are significant, and a two-valued column by
#'   its rarer side. The verdict is that of the overall rule with that head. Shares are of the rows
#'   where the column is known, and a value under 1% in both populations is passed over. Means are
#'   not compared; [key_differences()] sees inside the bins. [druid()] records the ten largest;
#'   [evaluate_rules()] records none.
#' * **Missing values** are compared in the same way. They, and the columns that may not be heads,
#'   are corrected for twice the number of values in all columns.
#' * **Columns** are counted among the significant rules with no needless condition. If there are
#'   none, they are counted among the significant rules.
#' * **Rules** are the significant ones with the best evidence, one for each column that stands in
#'   a head. A rule with an empty body is not repeated if it is among the single columns.
#'
#' @param object A result of [druid()], [distinct_rules()] or [evaluate_rules()].
#' @param ... Must be empty.
#' @param n The most entries in each part.
#' @return A list of class `druid_summary`, with the sentences of the `header` and four tibbles:
#'   `differences`, `missing`, `columns` and `rules`. All but `columns` have a `sentence` column.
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
  differences <- utils::head(recorded_differences(record$differences), n)
  missing <- utils::head(recorded_differences(record$missing_gaps), n)
  listed <- c(differences$head, record$mirrors[names(record$mirrors) %in% differences$head])
  is_repeat <- object$length == 0 & object$head %in% listed
  best <- best_rules(object[is_significant(object) & !is_repeat, ], Inf)
  best <- as_tibble(best[!duplicated(best$head), ])
  counted <- leading_rules(object)

  tables <- list(differences, best, counted, missing)
  text <- function(part) unlist(lapply(tables, `[[`, part))
  parsed <- parse_pairs(text("body"), text("head"), call = call)
  table_of <- rep(seq_along(tables), vapply(tables, nrow, 1L))
  own <- lapply(seq_along(tables), function(i) pick_given(parsed, table_of == i))
  differences$sentence <- finding_sentences(differences, own[[1]], record)
  missing$sentence <- finding_sentences(missing, own[[4]], record)
  shown <- utils::head(which(!duplicated(head_columns(own[[2]]$head))), n)
  best <- best[shown, ]
  best$sentence <- finding_sentences(best, pick_given(own[[2]], shown), record)
  structure(
    list(
      header = rule_header(object, is_summary = TRUE),
      differences = differences,
      missing = missing,
      columns = utils::head(column_involvement(own[[3]]), n),
      rules = best,
      n_different = record$differences$n,
      n_missing = record$missing_gaps$n,
      counted = describe_leading(counted)
    ),
    class = "druid_summary"
  )
}

# Format 1 recorded no counts.
recorded_differences <- function(found) {
  head <- as.character(found$condition)
  figure <- function(name) as.double(found[[name]] %||% rep(NA, length(head)))
  figures <- set_names(c("confidence1", "confidence2", count_columns, "p_adjusted"))
  tibble::tibble(body = "TRUE", head = head, !!!lapply(figures, figure))
}

# The rules that pass both tests or, if none does, the significant ones.
leading_rules <- function(rules) {
  grades <- evidence_grades(rules)
  rules[grades >= max(grades, 2L) | (grades == 2L & isTRUE(record_of(rules)$lacks_gap_test)), ]
}

describe_leading <- function(rules) {
  paste0(
    count_of(nrow(rules), "significant rule"),
    if (all(passes_both(rules))) " with no needless condition"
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
  operator <- parsed$head$terms$operator[parsed$head$term[cumsum(parsed$head$length)]]
  column <- plain_text(head_columns(parsed$head), "[=<>]")
  verbs <- c("is.na" = "missing", "!is.na" = "known", "!=" = "other than", "%in%" = "among")
  for (i in which(startsWith(head, paste(column, "is ")) & operator %in% names(verbs))) {
    rest <- sub("^is (not|one of|missing|known)", "", substring(head[[i]], nchar(column[[i]]) + 2))
    verb <- if (nzchar(rest)) verbs[[operator[[i]]]] else sub(".* ", "", head[[i]])
    head[[i]] <- paste0(column[[i]], " ", verb, rest)
  }
  sides <- lapply(1:2, function(p) {
    figure <- function(name) rules[[paste0(name, p)]]
    name <- population_labels(record)[[p]]
    size <- record$sizes[[p]] * (figure("support") %||% 1)
    cases <- figure("cases")
    subject <- rep(if (is_named_by_column(record)) paste("those with", name) else name, nrow(rules))
    is_partial <- (cases < size - 0.5) %in% TRUE
    subject[is_partial] <- sprintf(
      "the %s with %s known in %s", format_count(cases), column, name
    )[is_partial]
    counts <- sprintf(" (%s of %s)", format_count(figure("hits")), format_count(cases))
    counts[is.na(cases)] <- if (record$missing == "omit") " (where it is known)" else ""
    list(share = paste(format_share(figure("confidence")), "of", subject), counts = counts)
  })
  is_first <- rules$confidence1 >= rules$confidence2
  side <- function(part, first) ifelse(first, sides[[1]][[part]], sides[[2]][[part]])
  sprintf(
    "%s%s have %s%s, against %s%s.",
    ifelse(nzchar(body), paste0("Among rows where ", body, ", "), ""),
    side("share", is_first), head, side("counts", is_first), side("share", !is_first),
    side("counts", !is_first)
  )
}

# Titled lists of sentences.
summary_sections <- function(x) {
  columns <- x$columns
  sections <- list(
    if (isTRUE(x$n_different > 0)) {
      title <- sprintf(
        "Largest differences in one column (%s significant)", format_count(x$n_different)
      )
      list(title = title, items = x$differences$sentence)
    } else if (!is.null(x$n_different)) {
      list(
        title = "No common value or bin has significantly different shares",
        items = "Means, differences inside a bin, and values rarer than 1% were not compared."
      )
    },
    if (isTRUE(x$n_missing > 0)) {
      title <- sprintf("Gaps in missing values (%s significant)", format_count(x$n_missing))
      list(title = title, items = x$missing$sentence)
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
    items <- lapply(section$items, wrap_lines, width, initial = "- ", prefix = "  ")
    writeLines(c("", cli::style_bold(wrap_lines(section$title, width)), unlist(items)))
  }
  invisible(x)
}
