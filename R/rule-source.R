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
  # Each distinct head is checked once.
  text <- list(body = body, head = head)
  distinct <- lapply(text, unique)
  parsed <- parse_rules(unlist(distinct, use.names = FALSE), call = call)
  n <- length(distinct$body)
  heads <- pick_rules(parsed, n + seq_along(distinct$head))
  given <- as_given(list(body = parsed, head = heads), distinct$head, record$missing, call)
  places <- Map(match, text, distinct)
  Map(pick_rules, given, places[c("body", "head", "head")])
}

pick_given <- function(given, i) {
  lapply(given, pick_rules, i)
}

with_given <- function(compiled, given) {
  with_rules(compiled, given$body, given$head, given$unknown)
}

# The rules' `length` and `evidence`, with `p_body` adjusted by the `corrections` for each length.
weigh_given <- function(compiled, given, corrections, engine) {
  count_in_margins(compiled, given, function(compiled, given) {
    cpp_evaluate_rules(with_given(compiled, given), corrections, engine)
  })
}

# The counts in that `evidence`, alone.
count_given <- function(compiled, given, engine) {
  count_in_margins(compiled, given, function(compiled, given) {
    cpp_count_rules(with_given(compiled, given), engine)
  })
}

# The counts of the rules' heads among all rows.
count_heads <- function(compiled, given, engine) {
  count_given(compiled, replace(given, "body", list(keep_uses(given$body, NULL))), engine)
}

# as_mirrors() for those columns on which the rules have just two `heads`, which share out the
# cases.
find_mirrors <- function(heads, given, compiled, engine) {
  distinct <- which(!duplicated(heads))
  pairs <- vctrs::vec_split(distinct, head_columns(given$head)[distinct])$val
  pairs <- matrix(as.integer(unlist(pairs[lengths(pairs) == 2])), 2)
  if (ncol(pairs) == 0) {
    return(NULL)
  }
  # The rows are read once: for each first head, each second one, and the first within the second.
  side <- rep(c("first", "second", "shared"), each = ncol(pairs))
  asked <- pick_given(given, c(pairs[1, ], pairs[2, ], pairs[1, ]))
  seconds <- pick_rules(given$head, rep(pairs[2, ], 3))
  asked$body <- keep_uses(seconds, side[rule_of_use(seconds)] == "shared")
  counted <- count_given(compiled, asked, engine)
  first <- lapply(counted, `[`, side == "first")
  second <- lapply(counted, `[`, side == "second")
  shared <- lapply(counted, `[`, side == "shared")
  is_split <- shared$hits1 + shared$hits2 == 0 & first$cases1 == second$cases1 &
    first$cases2 == second$cases2 &
    first$hits1 + second$hits1 == first$cases1 & first$hits2 + second$hits2 == first$cases2
  as_mirrors(heads[pairs[1, is_split]], heads[pairs[2, is_split]])
}

refuse_key_differences <- function(rules, reason, call) {
  if (identical(record_of(rules)$origin, "key")) {
    stop_druid(
      c("{.arg rules} must come from {.fn druid}, not {.fn key_differences}.", i = reason), "rules",
      call
    )
  }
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

count_columns <- c("cases1", "hits1", "cases2", "hits2")

# compile_rules() for `populations` that must be those that `rules` was counted in. Its rules, which
# are the first of `given`, are counted again to see.
compile_source <- function(rules, given, populations, engine, call, ...) {
  record <- record_of(rules)
  # Key differences do not count the rows that lack their outcome.
  if (all(populations$sizes == record$sizes) || !is.null(record$outcome$name)) {
    compiled <- compile_rules(given$body, populations, engine, call, ...)
    again <- count_given(compiled, pick_given(given, seq_len(nrow(rules))), engine)
    if (all(vapply(count_columns, function(name) all(again[[name]] == rules[[name]]), NA))) {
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
