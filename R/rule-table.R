rule_table_format <- 2L

# What a rule table remembers of where it came from, as its "druid" attribute. `origin` is "search",
# "evaluation" or "key". For the first two, `details` has the `corrections`: Bonferroni's factor for
# each length of body from 0, of which the last also serves any longer body.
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
  value_labels <- list()
  names <- character()
  for (scheme in schemes) {
    if (length(scheme$value_labels) == 0) next
    names[[length(names) + 1]] <- scheme$name
    value_labels[[length(names)]] <- scheme$value_labels
  }
  names(value_labels) <- names
  value_labels
}

record_of <- function(rules) {
  record <- attr(rules, "druid", exact = TRUE)
  if (identical(record$format, 1L)) migrate_format_1(record, rules) else record
}

# The figures stay as they were: one factor for all lengths, and a `p_body` that tests confidences.
# Missing values were not compared, and the differences in one column have no counts.
migrate_format_1 <- function(record, rules) {
  record$format <- 2L
  record$corrections <- max(record$n_tests, 1)
  record$corrected_for <- if (record$origin == "search") "search" else "given"
  record$lacks_gap_test <- TRUE
  record$emptied_by <- if (identical(record$emptied_by, "no_head")) "no_head"
  record$seals <- if (has_rule_columns(rules)) seal_rows(rules)[fits_format_1(rules, record)]
  if (!is.null(record$folded) && all(c("body", "head", "stands_for") %in% names(rules))) {
    kept <- match_rules(list(body = record$folded$kept_body, head = record$folded$kept_head), rules)
    is_added <- rules$stands_for == tabulate(kept, nrow(rules))
    record$added <- list(body = rules$body[is_added], head = rules$head[is_added])
  }
  record$is_from_format_1 <- TRUE
  record
}

# Format 1 had no seals, so a row gets one if its figures agree with each other and with the record.
fits_format_1 <- function(rules, record) {
  fits_population <- function(p) {
    figure <- function(name) .subset2(rules, paste0(name, p))
    rows <- figure("support") * record$sizes[[p]]
    abs(rows - round(rows)) < 1e-4 & round(rows) >= figure("cases") &
      (figure("cases") == 0 | abs(figure("confidence") - figure("hits") / figure("cases")) < 1e-12)
  }
  adjusted <- pmin(rules$p_value * record$n_tests, 1)
  is_adjusted <- rules$p_value < 1e-300 | abs(rules$p_adjusted - adjusted) <= 1e-9 * adjusted
  which(fits_population(1) & fits_population(2) & is_adjusted)
}

correction_for <- function(length, record) {
  record$corrections[pmin.int(length + 1L, base::length(record$corrections))]
}

# `evidence` comes from wrap_evidence() in src/bind_search.cpp.
rule_columns <- function(body, head, length, evidence, record) {
  confidence <- function(hits, cases) {
    if (all(cases > 0)) hits / cases else replace(hits / cases, cases == 0, NA)
  }
  list(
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
    p_adjusted = adjust_p(evidence$log_p, correction_for(length, record)),
    p_body = evidence$p_body
  )
}

adjust_p <- function(log_p, correction) {
  pmin.int(exp(log_p + log(correction)), 1)
}

# The record holds a seal for each row, so that a row which was changed, or came from elsewhere, is
# known whatever put it there.
new_rule_table <- function(columns, record) {
  record$seals <- seal_rows(columns)
  new_data_frame(columns, class = c("druid_rules", "tbl_df", "tbl"), druid = record)
}

seal_rows <- function(rules) {
  cpp_seal_rows(.subset(rules, rule_table_columns), length(.subset2(rules, "body")))
}

rule_table_columns <- c(
  "body", "head", "power", "confidence1", "confidence2", "support1", "support2", "length",
  "cases1", "hits1", "cases2", "hits2", "p_value", "p_adjusted", "p_body"
)

has_rule_columns <- function(x) {
  if (!is.data.frame(x) || !all(rule_table_columns %in% names(x))) {
    return(FALSE)
  }
  columns <- .subset(x, rule_table_columns)
  all(
    lengths(columns) == nrow(x), vapply(columns[1:2], is.character, NA),
    vapply(columns[-(1:2)], is_bare_numeric, NA)
  )
}

# Whether `x` is rules on two populations, all of which its record is true of.
is_rule_table <- function(x, record = record_of(x)) {
  if (!identical(record$format, rule_table_format) || length(record$populations) != 2 ||
        !has_rule_columns(x)) {
    return(FALSE)
  }
  if (record$origin == "key") {
    return(!is.null(finding_numbers(x, record)))
  }
  seals <- seal_rows(x)
  identical(seals, record$seals) || all(vctrs::vec_in(seals, record$seals))
}

check_rule_table <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (is_rule_table(x)) {
    return(invisible())
  }
  record <- record_of(x)
  lacking <- setdiff(rule_table_columns, names(x))
  problem <- if (isTRUE(record$format > rule_table_format)) {
    c("{.arg {arg}} was saved by a later version of druid.", i = "Update druid to use it.")
  } else if (identical(record$origin, "key") && !is.null(finding_numbers(x))) {
    "{.arg {arg}} must compare shares in two populations, which these key differences do not."
  } else if (!is.data.frame(x) || any(c("body", "head") %in% lacking)) {
    "{.arg {arg}} must be a result of {.fn druid} or {.fn evaluate_rules}, with all its columns."
  } else {
    c(
      if (length(lacking) > 0) {
        "{.arg {arg}} lacks the column{?s} {.field {lacking}}."
      } else {
        "{.arg {arg}} has lost the record of its comparison, as rules do when they are grouped,
         edited, bound to others or read from a CSV file."
      },
      i = "{.fn evaluate_rules} counts them again in the data, and gives a whole table."
    )
  }
  stop_druid(problem, "rules", call)
}

significance_level <- 0.05

is_significant <- function(rules) {
  rules$p_adjusted < significance_level & !is.na(rules$p_adjusted)
}

evidence_words <- c("weak", "gap only", "full")

# A place in `evidence_words`: 2 if significant, and 3 if every condition also changes the gap.
evidence_grades <- function(rules, record = record_of(rules)) {
  level <- if (isTRUE(record$lacks_gap_test)) 0 else significance_level
  1L + is_significant(rules) * (1L + (is.na(rules$p_body) | rules$p_body < level))
}

passes_both <- function(rules) {
  evidence_grades(rules) == 3L
}

# The rows from the best evidence to the worst. Where p-values underflow, and their logarithms are
# not at hand, the z statistic of the gap follows them, rounded so that mirror images tie.
evidence_order <- function(rules, record = record_of(rules), log_p = log(rules$p_value)) {
  pooled <- (rules$hits1 + rules$hits2) / (rules$cases1 + rules$cases2)
  variance <- pooled * (1 - pooled) * (1 / rules$cases1 + 1 / rules$cases2)
  z <- ifelse(log_p == -Inf, abs(rules$confidence1 - rules$confidence2) / sqrt(variance), 0)
  order(
    -evidence_grades(rules, record), log_p, -signif(z, 8), -rules$power, rules$length,
    enc2utf8(rules$body), enc2utf8(rules$head),
    method = "radix"
  )
}

best_rules <- function(rules, n) {
  rules[utils::head(evidence_order(rules), n), ]
}

# `mirrors` names, for each head on a two-valued column, the head on its other side. Of two such
# `heads`, the one that comes first takes the place of the other.
one_sided <- function(heads, mirrors) {
  other <- as.character(mirrors)[match(heads, names(mirrors))]
  is_later <- which(match(other, heads) < match(heads, heads))
  replace(heads, is_later, other[is_later])
}

# Such `mirrors`, from the `first` and `second` of each pair.
as_mirrors <- function(first, second) {
  mirrors <- c(second, first)
  names(mirrors) <- c(first, second)
  mirrors
}
