# The one rule value: conjunctions of terms. `terms` lists each term once, as its `column`,
# `operator`, `value` (a list of vectors) and the `kind` of that value. `term` lists their uses, one
# rule after another, and `length` says how many each rule has.
#
# It comes from text (R/rule-parse.R) or from levels (R/rule-levels.R), and becomes levels
# (R/rule-compile.R), text (R/rule-text.R), words (R/rule-display.R) or SQL (R/database-rules.R).
new_rules <- function(terms, term = seq_along(terms$column), length = rep(1L, base::length(term))) {
  list(terms = terms, term = term, length = length)
}

new_terms <- function(column, operator, value, kind = vapply(value, value_kind, "")) {
  list(column = column, operator = operator, value = value, kind = kind)
}

# The rule that each use of a term belongs to.
rule_of_use <- function(rules) {
  rep.int(seq_along(rules$length), rules$length)
}

pick_rules <- function(rules, i) {
  starts <- cumsum(rules$length) - rules$length + 1L
  n <- rules$length[i]
  new_rules(rules$terms, rules$term[sequence.default(n, starts[i])], n)
}

keep_uses <- function(rules, is_kept) {
  n_kept <- tabulate(rule_of_use(rules)[is_kept], length(rules$length))
  new_rules(rules$terms, rules$term[is_kept], n_kept)
}

drop_unused_terms <- function(rules) {
  used <- unique(rules$term)
  new_rules(lapply(rules$terms, `[`, used), match(rules$term, used), rules$length)
}

# Each rule of `a` together with that of `b`, which has the same `terms`.
conjoin <- function(a, b) {
  term <- c(a$term, b$term)[order(c(rule_of_use(a), rule_of_use(b)))]
  new_rules(a$terms, term, a$length + b$length)
}

# A rule for each condition, which is the terms of one `rule` on one `column`.
split_conditions <- function(rules) {
  uses <- list(rule = rule_of_use(rules), column = rules$terms$column[rules$term])
  condition <- vctrs::vec_group_id(new_data_frame(uses))
  n_terms <- tabulate(condition, attr(condition, "n"))
  sorted <- order(as.integer(condition))
  c(new_rules(rules$terms, rules$term[sorted], n_terms), lapply(uses, `[`, sorted[cumsum(n_terms)]))
}

# Brings each rule's terms on one column together.
gather_conditions <- function(rules) {
  new_rules(rules$terms, split_conditions(rules)$term, rules$length)
}

# The column of each of some `heads`.
head_columns <- function(heads) {
  heads$terms$column[heads$term[cumsum(heads$length)]]
}

# What a user gave, as rules: text, or a `part` of each rule of a table or a classifier. Unless two
# parts were joined, the result keeps the given `text`.
read_rules <- function(x, part, arg, call) {
  is_classifier <- inherits(x, "druid_classifier")
  part <- part %||% if (is_classifier || !has_shares(record_of(x))) "body" else "both"
  part <- check_choice(part, c("both", "body", "head"), call = call)
  if (is.character(x) || is.factor(x) || is.logical(x)) {
    text <- as.character(x)
  } else if (!is_classifier && !is.data.frame(x)) {
    stop_argument(x, arg, "rule text, a table of rules or a classifier", call)
  } else {
    column <- function(name) rule_column(if (is_classifier) tidy(x) else x, name, arg, call)
    if (part == "both") {
      parsed <- parse_pairs(column("body"), column("head"), arg, call)
      return(conjoin(gather_conditions(parsed$body), gather_conditions(parsed$head)))
    }
    text <- column(part)
  }
  c(parse_rules(text, arg, call), list(text = text))
}
