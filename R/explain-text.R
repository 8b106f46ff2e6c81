# The sentences of explain_rule(). Rule 1 is the one asked about, and rule 2 its cause.

outside_search <- function(conditions, plan) {
  in_body <- conditions$rule == 1
  column <- plain_text(conditions$column)
  position <- conditions$position
  is_allowed <- ifelse(in_body, plan$in_bodies[position], plan$in_heads[position]) %in% TRUE
  c(
    if (anyDuplicated(conditions$column) > 0) "Its head's column is also in its body.",
    sprintf(
      "The search did not use the column %s in %s.", column, ifelse(in_body, "bodies", "heads")
    )[!is_allowed],
    sprintf(
      "The condition %s is not one of the values or intervals of %s that the search used.",
      readable_rules(conditions), column
    )[is_allowed & is.na(conditions$level)],
    if (sum(in_body) > plan$max_length) {
      sprintf(
        "Its body has %s, and the search stopped at %s.",
        count_of(sum(in_body), "condition"), format_count(plan$max_length)
      )
    }
  )
}

missed_thresholds <- function(evidence, rule, plan, record) {
  meets <- cpp_meets_thresholds(evidence, plan)
  names <- population_labels(record)
  rows <- c(evidence$rows1, evidence$rows2)
  cases <- c(rule$cases1, rule$cases2)
  support <- ifelse(
    rows == 0,
    sprintf("Its body holds in no row of %s.", names),
    sprintf(
      "Its body holds in %s of the %s rows of %s, a support of %s, under min_support = %s.",
      format_count(rows), format_count(plan$sizes), names,
      mapply(format_under, rows / plan$sizes, plan$min_support), readable_numbers(plan$min_support)
    )
  )[!meets[1:2]]
  if (any(cases == 0)) {
    no_case <- sprintf("Its head's column is missing in all its rows of %s.", names)
    return(c(support, no_case[cases == 0 & rows > 0]))
  }
  under <- function(what, value, threshold) {
    sprintf(
      "Its %s is %s, under %s = %s.",
      what, format_under(value, plan[[threshold]]), threshold, readable_numbers(plan[[threshold]])
    )
  }
  if (rule$hits1 + rule$hits2 == 0) {
    return(c(support, "Its head holds in none of its rows."))
  }
  confidence <- max(rule$confidence1, rule$confidence2)
  c(
    support,
    if (!meets[[3]]) under("larger confidence", confidence, "min_confidence"),
    if (!meets[[4]]) under("power", rule$power, "min_power")
  )
}

# With enough digits to show that `value` is under `limit`.
format_under <- function(value, limit) {
  rounded <- signif(value, 3:15)
  sprintf("%.15g", c(rounded[rounded < limit], value)[[1]])
}

explain_verdict <- function(nodes, arcs, obstacles, constant, record) {
  verdict <- nodes$verdict[[1]]
  if (length(obstacles) > 0) {
    opening <- if (verdict == "not searched") "was not searched" else "is not discriminating"
    return(c(sprintf("Rule 1 %s, so it is not outstanding.", opening), obstacles))
  }
  if (length(constant$length) > 0) {
    return(sprintf(
      "Rule 1 is not outstanding: %s holds in every row, and adds nothing to rule 2, which is %s.",
      paste(readable_rules(constant, record$value_labels), collapse = " and "), nodes$verdict[[2]]
    ))
  }
  if (verdict == "outstanding") {
    return(c(
      "Rule 1 is outstanding.",
      "It reaches every threshold, and no rule with its head removed or blocked it."
    ))
  }
  arc <- arcs[arcs$from + arcs$to == 3, ]
  is_removed <- verdict == "removed"
  c(
    sprintf(
      "Rule 1 is discriminating but not outstanding: it was %s by the %s rule 2, which is %s.",
      verdict, if (is_removed) "shorter" else "longer",
      if (nodes$verdict[[2]] == "blocked") "itself blocked" else "outstanding"
    ),
    describe_arc(arc, longer = if (is_removed) 1 else 2, record),
    if (arc$from == 1) {
      "So rule 1 is preferred, but a cycle of preferences joins them, and rule 2 was taken first."
    }
  )
}

describe_arc <- function(arc, longer, record) {
  test <- sprintf(
    "(%s test: %s; prefer_alpha = %s)",
    if (record$prefer_test == "fisher") "Fisher's" else "binomial",
    paste(
      "p", sub("^([^<])", "= \\1", format_p(c(arc$p_value1, arc$p_value2))), "in",
      population_labels(record),
      collapse = ", "
    ),
    readable_numbers(record$prefer_alpha)
  )
  form <- if (arc$prefers_longer) {
    "Rule %d has more power than rule %d, and a significantly different confidence %s."
  } else if (arc$longer_has_more_power) {
    "Rule %d has more power than rule %d, but no significantly different confidence %s."
  } else {
    "Rule %d has no more power than rule %d, so it is not preferred whatever the test says %s."
  }
  sprintf(form, longer, 3 - longer, test)
}

# The rule and its cause, as `sentences` and named columns of `figures`.
compared_rules <- function(x) {
  rules <- x$nodes[seq_len(1 + x$verdict %in% c("removed", "blocked")), ]
  share <- function(hits, cases) {
    sprintf("%s (%s)", format_ratio(hits, cases), format_share(hits / cases))
  }
  figures <- list(
    share(rules$hits1, rules$cases1), share(rules$hits2, rules$cases2), sprintf("%.3f", rules$power)
  )
  list(
    sentences = rule_sentences(rules, x$record),
    figures = set_names(figures, c(short_population_labels(x$record), "power"))
  )
}

#' @export
print.druid_explanation <- function(x, ..., width = getOption("width")) {
  check_whole(width, 1, allow_infinite = TRUE)
  shown <- compared_rules(x)
  writeLines(c(
    wrap_lines(paste(x$reason, collapse = " "), width),
    "",
    sentence_lines(shown$sentences, titled_columns(shown$figures), width),
    if (x$n_related > 0) {
      related <- count_of(x$n_related, "related discriminating rule")
      comment_lines(paste0(related, ". `plot()` draws the nearest."), width)
    }
  ))
  invisible(x)
}
