# What the functions that go back to a rule table's own data share.

# As read_populations(), but for the data that `rules` was counted in, whose `by` is the default.
source_populations <- function(rules, df1, df2, by, counts, engine, call) {
  record <- record_of(rules)
  if (missing(df2) && quo_is_null(by) && !is.null(record$by)) {
    by <- quo(!!record$by)
  }
  groups <- if (!is.null(record$by)) record$populations
  populations <- read_populations(df1, df2, by, NULL, counts, list(NULL, NULL), call, groups)
  most_checked <- 10
  checked <- vctrs::vec_slice(rules, seq_len(min(nrow(rules), most_checked)))
  counted <- c("cases1", "hits1", "cases2", "hits2")
  is_same <- all(populations$sizes == record$sizes) && identical(
    .subset(recount_rules(checked$body, checked$head, record, populations, engine, call), counted),
    .subset(checked, counted)
  )
  if (!is_same) {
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
  populations
}

read_rule_text <- function(body, head, record, call) {
  read_given_rules(vctrs::new_data_frame(list(body = body, head = head)), record$missing, call)
}

count_evidence <- function(body, head, record, populations, engine, call) {
  parsed <- read_rule_text(body, head, record, call)$parsed
  cpp_evaluate_rules(compile_parts(parsed, populations, call), engine)
}

# A rule table for any rules, with p-values that are adjusted as `record` says.
recount_rules <- function(body, head, record, populations, engine, call) {
  counted <- count_evidence(body, head, record, populations, engine, call)
  evidence <- counted$evidence
  evidence$p_body <- pmin(evidence$p_body * max(record$n_tests / length(body), 1), 1)
  rule_table(body, head, counted$length, evidence, record)
}

# Each of the parsed terms as rule text.
term_text <- function(parsed) {
  names <- name_text(parsed$column)
  vapply(seq_along(names), function(i) {
    value <- parsed$value[[i]]
    operator <- parsed$operator[[i]]
    if (is.null(value)) {
      return(sprintf("%s(%s)", operator, names[[i]]))
    }
    literals <- rep("NA", length(value))
    known <- as.vector(unclass(value))[!is.na(value)]
    literals[!is.na(value)] <- literal_text(known, value_kind(value), attr(value, "tzone"))
    if (length(value) != 1) {
      literals <- paste0("c(", toString(literals), ")")
    }
    paste(names[[i]], operator, literals)
  }, "")
}

# The conditions of rule text, one for each column of each rule: `rule`, `column` and `text`.
split_conditions <- function(text, call) {
  parsed <- parse_rules(text, call = call)
  uses <- vctrs::data_frame(rule = parsed$rule, column = parsed$column[parsed$term])
  condition <- vctrs::vec_group_id(uses)
  conditions <- vctrs::vec_unique(uses)
  conditions$text <- join_conditions(
    term_text(parsed), parsed$term[order(condition)], tabulate(condition, nrow(conditions))
  )
  conditions
}

# The reverse of split_conditions(), for `n` rules.
join_bodies <- function(conditions, n) {
  join_conditions(conditions$text, seq_len(nrow(conditions)), tabulate(conditions$rule, n))
}
