#' Print a table of rules
#'
#' Shows the populations, the thresholds, the depth of the search and how many rules are
#' significant, then the first rules in plain words, with their confidence in each population. `*`
#' marks a rule with `p_adjusted < 0.05`, and `**` one whose `p_body` is also below 0.05, or whose
#' body is empty. Use [tibble::as_tibble()] to see every column.
#'
#' @param x A result of [druid()] or [evaluate_rules()].
#' @param ... Passed on to tibble's method if `x` has lost a column that this one needs.
#' @param n The number of rules to show.
#' @param width The width of the output, in characters.
#' @return `x`, invisibly.
#' @export
#' @examples
#' rules <- druid(mtcars, by = am)
#' print(rules, n = 3)
print.druid_rules <- function(x, ..., n = 10, width = getOption("width")) {
  if (!is_rule_table(x) || anyNA(x$body)) {
    return(NextMethod())
  }
  check_whole(n, 0, allow_infinite = TRUE)
  check_whole(width, 1, allow_infinite = TRUE)
  shown <- x[seq_len(min(n, nrow(x))), ]
  writeLines(c(
    comment_lines(rule_header(x), width),
    if (nrow(shown) > 0) {
      sentence_lines(rule_sentences(shown), titled_columns(rule_figures(shown)), width)
    },
    comment_lines(rule_footer(x, nrow(shown)), width)
  ))
  invisible(x)
}

comment_lines <- function(sentences, width) {
  unlist(lapply(sentences, function(text) {
    cli::col_grey(strwrap(text, min(width, 10000), initial = "# ", prefix = "#   "))
  }))
}

count_of <- function(n, noun, nouns = paste0(noun, "s")) {
  paste(format_count(n), if (n == 1) noun else nouns)
}

# Sentences that say what a rule table is, and how far to trust it.
rule_header <- function(rules, marks = TRUE) {
  record <- record_of(rules)
  is_search <- record$origin == "search"
  kind <- if (is_search) record$keep else "evaluated"
  sizes <- vapply(record$sizes, count_of, "", "row")
  is_counted <- record$sizes != record$rows
  sizes[is_counted] <- paste(sizes, "counted from", format_count(record$rows))[is_counted]
  c(
    sprintf(
      "%s: %s.",
      count_of(nrow(rules), paste(if (is.null(record$folded)) kind else "distinct", "rule")),
      paste0(population_labels(record), " (", sizes, ")", collapse = " against ")
    ),
    if (is_search) paste(describe_thresholds(record), describe_depth(record)),
    if (nrow(rules) > 0) describe_evidence(rules, marks) else describe_emptiness(record)
  )
}

short_population_labels <- function(record) {
  plain_text(record$labels %||% record$populations)
}

is_named_by_column <- function(record) {
  !is.null(record$by) && is.null(record$labels)
}

population_labels <- function(record) {
  names <- short_population_labels(record)
  if (is_named_by_column(record)) paste(plain_text(record$by), "=", names) else names
}

describe_thresholds <- function(record) {
  sprintf(
    "Support >= %s, confidence >= %s, power >= %s.",
    paste(format(unique(record$min_support), drop0trailing = TRUE), collapse = " and "),
    format(record$min_confidence), format(record$min_power)
  )
}

describe_depth <- function(record) {
  if (record$complete) {
    return("Complete search.")
  }
  sprintf(
    "Bodies of up to %s%s.", count_of(record$max_length, "condition"),
    if (record$is_cut_short) " (the default's limit; see `max_length`)" else ""
  )
}

describe_evidence <- function(rules, marks) {
  n_significant <- sum(is_significant(rules))
  c(
    if (n_significant == 0) {
      "None is significant (p_adjusted < 0.05): chance could explain them all."
    } else if (!marks) {
      sprintf(
        "%s significant (p_adjusted < 0.05), %s of them with no needless condition.",
        format_count(n_significant), format_count(sum(passes_both(rules)))
      )
    } else {
      sprintf(
        paste(
          "* %s significant (p_adjusted < 0.05);",
          "** %s of them with no needless condition (p_body < 0.05)."
        ),
        format_count(n_significant), format_count(sum(passes_both(rules)))
      )
    },
    if (!all(is.na(kept <- rules[["same_direction"]]))) {
      sprintf(
        "%s kept their direction, %s of them significantly.",
        format_count(sum(kept, na.rm = TRUE)),
        format_count(sum(kept & is_significant(rules), na.rm = TRUE))
      )
    }
  )
}

describe_emptiness <- function(record) {
  if (is.null(record$emptied_by)) {
    return(NULL)
  }
  if (record$emptied_by == "no_head") {
    return("No rule was found: no column that may be a head is known in both populations.")
  }
  c(
    sprintf(
      "No rule was found: `%s = %s` removed the last ones. Try lowering it.",
      record$emptied_by, format(record[[record$emptied_by]])
    ),
    if (record$n_bodies == 1 && record$complete) {
      "No condition reached `min_support` in both populations."
    }
  )
}

rule_footer <- function(rules, n_shown) {
  extra <- setdiff(names(rules), c(rule_table_columns, "same_direction", "stands_for"))
  c(
    if (n_shown < nrow(rules)) {
      sprintf(
        "%s. `print(n = )` shows more, `as_tibble()` every column.",
        count_of(nrow(rules) - n_shown, "more rule")
      )
    },
    if (length(extra) > 0) sprintf("Added columns, not shown: %s.", toString(plain_text(extra)))
  )
}

# "if <body> then <head>", or the head alone for an empty body.
rule_sentences <- function(rules, record = record_of(rules), longest = Inf) {
  words <- readable_parts(rules, record$value_labels, longest)
  ifelse(
    nzchar(words$body), paste("if", words$body, "then", words$head), paste("overall,", words$head)
  )
}

evidence_marks <- function(rules) {
  c("", "*", "**")[1 + is_significant(rules) + passes_both(rules)]
}

titled_column <- function(title, cells, justify = "right") {
  format(c(title, cells), justify = justify)
}

titled_columns <- function(figures) {
  titles <- elide(trimws(names(figures)), 13)
  justify <- ifelse(names(figures) %in% c(" ", "direction"), "left", "right")
  unname(Map(titled_column, titles, figures, justify))
}

# The columns that are shown beside the rules, as text, named by their titles.
rule_figures <- function(rules) {
  kept <- rules[["same_direction"]]
  shares <- list(format_share(rules$confidence1), format_share(rules$confidence2))
  figures <- list(
    power = sprintf("%.2f", rules$power),
    p_adjusted = format_p(rules$p_adjusted),
    " " = evidence_marks(rules),
    direction = if (!all(is.na(kept))) ifelse(is.na(kept), "", ifelse(kept, "kept", "lost")),
    stands_for = if (is.numeric(rules[["stands_for"]])) format_count(rules$stands_for)
  )
  c(set_names(shares, short_population_labels(record_of(rules))), figures[lengths(figures) > 0])
}

# Numbered sentences, wrapped to leave room for the titled columns of `figures`.
sentence_lines <- function(sentences, figures, width, numbers = seq_along(sentences)) {
  figures <- do.call(paste, figures)
  number <- titled_column("", numbers)
  room <- max(min(width, 10000) - nchar(figures[[1]], "width") - nchar(number[[1]]) - 2, 20)
  wrapped <- c(list("rule"), lapply(sentences, wrap_rule, room))
  first <- cumsum(lengths(wrapped)) - lengths(wrapped) + 1
  text <- cli::ansi_align(unlist(wrapped), min(max(nchar(unlist(wrapped), "width")), room))
  at_first <- function(cells) replace(rep("", length(text)), first, cells)
  trimws(paste(format(at_first(number)), text, at_first(figures)), "right")
}

# Breaks lines between conditions, where that is enough.
wrap_rule <- function(sentence, width) {
  lines <- character()
  for (clause in strsplit(sentence, " (?=(and|then) )", perl = TRUE)[[1]]) {
    last <- length(lines)
    if (last > 0 && nchar(paste(lines[[last]], clause), "width") <= width) {
      lines[[last]] <- paste(lines[[last]], clause)
    } else {
      lines <- c(lines, strwrap(clause, width + 1, indent = 2 * (last > 0), exdent = 4))
    }
  }
  lines
}
