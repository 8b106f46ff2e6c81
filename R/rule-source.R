# What the verbs that count a table's rules share.

# Adds to each `body` and `head` from parse_pairs() the rule for the rows that are `unknown`, and so
# are not its cases. That rule is empty if all rows are cases. `text` is that of the heads.
as_given <- function(parsed, text, missing, call) {
  heads <- parsed$head
  n_columns <- tabulate(split_conditions(heads)$rule, length(text))
  if (any(n_columns != 1)) {
    stop_druid(
      "A head must name one column, unlike {.val {text[n_columns != 1][1]}} in {.arg rules}.",
      "rule_text", call
    )
  }
  terms <- heads$terms
  tests_missing <- lengths(terms$value) == 0 | vapply(terms$value, anyNA, NA)
  has_unknown <- missing == "omit" & keep_uses(heads, tests_missing[heads$term])$length == 0
  columns <- head_columns(heads)[has_unknown]
  added <- unique(columns)
  unknown <- list(term = length(terms$column) + match(columns, added), length = has_unknown + 0L)
  n <- length(added)
  terms <- Map(c, terms, new_terms(added, rep("%in%", n), rep(list(NA), n)))
  lapply(c(parsed, list(unknown = unknown)), function(x) new_rules(terms, x$term, x$length))
}

read_given <- function(body, head, record, call) {
  as_given(parse_pairs(body, head, call = call), head, record$missing, call)
}

pick_given <- function(given, i) {
  lapply(given, pick_rules, i)
}

# The rules' `length` and `evidence`, with `p_body` adjusted for `n_tests`.
weigh_given <- function(compiled, given, n_tests, engine) {
  cpp_evaluate_rules(with_rules(compiled, given$body, given$head, given$unknown), n_tests, engine)
}

# read_populations(), with the `by`, `groups` and names of a rule table's `record` as defaults.
read_like <- function(record, df1, df2, roles, engine, call, groups = NULL, written = list(0, 0)) {
  if (missing(df2) && quo_is_null(roles$by) && !is.null(record$by)) {
    roles$by <- quo(!!record$by)
  }
  usual_groups <- if (!is.null(record$by)) record$pools %||% record$populations
  populations <- read_populations(df1, df2, roles, groups, written, engine, call, usual_groups)
  if (is.null(populations$by) && identical(populations$names, c("df1", "df2"))) {
    populations$names <- record$populations %||% populations$names
  }
  populations
}

most_checked <- 10

# compile_rules() for `populations` that must be those that `rules` was counted in. Its first few
# rules, which are also the first of `given`, are counted again to see.
compile_source <- function(rules, given, populations, engine, call, ...) {
  record <- record_of(rules)
  if (all(populations$sizes == record$sizes)) {
    compiled <- compile_rules(given$body, populations, engine, call, ...)
    checked <- seq_len(min(nrow(rules), most_checked))
    again <- weigh_given(compiled, pick_given(given, checked), 1, engine)$evidence
    counts <- c("cases1", "hits1", "cases2", "hits2")
    if (identical(again[counts], lapply(.subset(rules, counts), `[`, checked))) {
      return(compiled)
    }
  }
  stop_druid(
    c(
      "These are not the data that {.arg rules} was counted in.",
      i = "It compares {.val {record$populations}}, in that order, with
           {format_count(record$sizes)} rows.",
      i = if (any(record$sizes != record$rows)) "Give the same {.arg counts} too.",
      i = "To count rules in other data, use {.fn evaluate_rules}."
    ),
    "other_data", call
  )
}
