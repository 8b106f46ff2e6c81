rule_table_format <- 1L

# What a rule table remembers of where it came from, as its "druid" attribute. `origin` is "search"
# or "evaluation".
rule_record <- function(origin, populations, n_tests, schemes, details) {
  c(
    list(
      format = rule_table_format,
      origin = origin,
      populations = populations$names,
      by = populations$by,
      sizes = populations$sizes,
      rows = populations$rows,
      n_tests = n_tests,
      value_labels = value_labels_of(schemes)
    ),
    if (!is.null(populations$pools)) populations["pools"],
    details
  )
}

value_labels_of <- function(schemes) {
  value_labels <- set_names(lapply(schemes, `[[`, "value_labels"), scheme_names(schemes))
  value_labels[lengths(value_labels) > 0]
}

record_of <- function(rules) {
  attr(rules, "druid", exact = TRUE)
}

# `evidence` comes from wrap_evidence() in src/bind_search.cpp.
rule_table <- function(body, head, length, evidence, record) {
  confidence <- function(hits, cases) replace(hits / cases, cases == 0, NA)
  columns <- list(
    body = body,
    head = head,
    power = evidence$power,
    confidence1 = confidence(evidence$hits1, evidence$cases1),
    confidence2 = confidence(evidence$hits2, evidence$cases2),
    support1 = evidence$rows1 / record$sizes[[1]],
    support2 = evidence$rows2 / record$sizes[[2]],
    length = length,
    cases1 = evidence$cases1,
    hits1 = evidence$hits1,
    cases2 = evidence$cases2,
    hits2 = evidence$hits2,
    p_value = exp(evidence$log_p),
    p_adjusted = pmin.int(exp(evidence$log_p + log(record$n_tests)), 1),
    p_body = evidence$p_body
  )
  vctrs::new_data_frame(columns, class = c("druid_rules", "tbl_df", "tbl"), druid = record)
}

rule_table_columns <- c(
  "body", "head", "power", "confidence1", "confidence2", "support1", "support2", "length",
  "cases1", "hits1", "cases2", "hits2", "p_value", "p_adjusted", "p_body"
)

# Whether `x` still has all that the methods for rule tables need.
is_rule_table <- function(x) {
  is.data.frame(x) && length(record_of(x)$populations) == 2 && all(rule_table_columns %in% names(x)) &&
    is.character(x$body) && is.character(x$head) &&
    all(vapply(.subset(x, rule_table_columns[-(1:2)]), is.numeric, NA))
}

check_rule_table <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!is_rule_table(x)) {
    stop_druid(
      "{.arg {arg}} must be a result of {.fn druid} or {.fn evaluate_rules}, with all its columns.",
      "rules", call
    )
  }
}

significance_level <- 0.05

is_significant <- function(rules) {
  rules$p_adjusted < significance_level & !is.na(rules$p_adjusted)
}

# Significant, with no condition that could be spared.
passes_both <- function(rules) {
  is_significant(rules) & (is.na(rules$p_body) | rules$p_body < significance_level)
}

# The rows from the best evidence to the worst. P-values underflow, so the z statistic of the gap
# follows them. Both are rounded, so that mirror images tie and the one with more power leads.
evidence_order <- function(rules) {
  pooled <- (rules$hits1 + rules$hits2) / (rules$cases1 + rules$cases2)
  variance <- pooled * (1 - pooled) * (1 / rules$cases1 + 1 / rules$cases2)
  z <- abs(rules$confidence1 - rules$confidence2) / sqrt(variance)
  order(
    !passes_both(rules), !is_significant(rules), signif(rules$p_value, 8), -signif(z, 8),
    rules$length, -rules$power, enc2utf8(rules$body), enc2utf8(rules$head),
    method = "radix"
  )
}

best_rules <- function(rules, n) {
  rules[utils::head(evidence_order(rules), n), ]
}
