#' Print a table of rules
#'
#' Shows the populations, the thresholds, the depth of the search and how many rules are
#' significant, then the first rules in plain words. Under each share are the counts behind it, and
#' under `p_adjusted` is a word for the evidence. Use [tibble::as_tibble()] to see every column.
#'
#' | Evidence | Meaning |
#' |---|---|
#' | full | Significant, and each condition, if any, changes the gap (`p_body < 0.05`). |
#' | gap only | Significant (`p_adjusted < 0.05`), but a shorter body may tell the same. |
#' | weak | Not significant. |
#'
#' @param x A result of [druid()], [distinct_rules()] or [evaluate_rules()].
#' @param ... Passed on to tibble's method if `x` has lost a column that this one needs.
#' @param n The number of rules to show.
#' @param width The width of the output, in characters.
#' @return `x`, invisibly.
#' @export
#' @examples
#' rules <- druid(mtcars, by = am)
#' print(rules, n = 3)
print.druid_rules <- function(x, ..., n = 10, width = getOption("width")) {
  if (!is_rule_table(x)) {
    return(NextMethod())
  }
  check_whole(n, 0, allow_infinite = TRUE)
  check_whole(width, 1, allow_infinite = TRUE)
  shown <- x[seq_len(min(n, nrow(x))), ]
  writeLines(c(
    comment_lines(rule_header(x), width),
    if (nrow(shown) > 0) {
      rule_lines(shown, width)
    },
    comment_lines(rule_footer(x, nrow(shown)), width)
  ))
  invisible(x)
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
    describe_added(extra)
  )
}

# "if <body> then <head>", or the head alone for an empty body.
rule_sentences <- function(rules, record = record_of(rules), longest = Inf) {
  words <- readable_parts(rules, record$value_labels, longest)
  ifelse(
    nzchar(words$body), paste("if", words$body, "then", words$head), paste("overall,", words$head)
  )
}

# The columns that are shown beside the rules, as text, named by their titles. The first two are the
# shares, and each of `below` belongs with the one in its place.
rule_figures <- function(rules) {
  kept <- rules[["same_direction"]]
  shares <- list(format_share(rules$confidence1), format_share(rules$confidence2))
  more <- list(
    direction = if (is.logical(kept) && !all(is.na(kept))) {
      ifelse(is.na(kept), "", ifelse(kept, "kept", "lost"))
    },
    stands_for = if (is.numeric(rules[["stands_for"]])) format_count(rules$stands_for)
  )
  list(
    above = c(
      set_names(shares, short_population_labels(record_of(rules))),
      list(power = sprintf("%.2f", rules$power), p_adjusted = format_p(rules$p_adjusted)),
      more[lengths(more) > 0]
    ),
    below = list(
      format_ratio(rules$hits1, rules$cases1), format_ratio(rules$hits2, rules$cases2), "",
      evidence_words[evidence_grades(rules)]
    )
  )
}

rule_lines <- function(rules, width) {
  figures <- rule_figures(rules)
  titles <- short_labels(names(figures$above), max(13, min(width, 200) %/% 4))
  below <- c(figures$below, rep("", length(titles) - length(figures$below)))
  columns <- Map(function(title, above, below) {
    titled_column(title, c(above, rep_len(below, length(above))))
  }, titles, figures$above, below)
  sentence_lines(rule_sentences(rules), unname(columns), width)
}
