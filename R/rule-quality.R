#' Measure rules
#'
#' Measures each rule on its own, whatever rules come before it.
#'
#' A rule covers \eqn{n} of the \eqn{N} rows, and \eqn{n_c} of those are in its class, whose share
#' of all rows is \eqn{p}. The data hold \eqn{k} classes.
#'
#' | Column | Definition |
#' |---|---|
#' | `cases`, `hits` | \eqn{n} and \eqn{n_c} |
#' | `coverage` | \eqn{n / N} |
#' | `accuracy` | \eqn{n_c / n}, or `NA` if the rule covers nothing |
#' | `laplace` | \eqn{(n_c + 1) / (n + k)} |
#' | `m_estimate` | \eqn{(n_c + m p) / (n + m)} |
#' | `foil_gain` | \eqn{n_c (\log_2 (n_c / n) - \log_2 p)}, the gain over an empty body |
#' | `likelihood_ratio` | \eqn{2 \sum_i f_i \log_2 (f_i / e_i)} |
#' | `p_value` | The chi-squared test of that statistic, with \eqn{k - 1} degrees of freedom |
#'
#' \eqn{f_i} counts the covered rows of class \eqn{i}, and \eqn{e_i} is the count that a random rule
#' would have. The statistic is given in base 2, as textbooks on data mining print it. The test uses
#' the natural logarithm, which it requires, and makes no allowance for a rule having been chosen on
#' the same data.
#'
#' Unless the heads all name classes of one column, as a classifier's do, each head is one of two
#' classes, against the other rows where its column is known. So [druid()]'s rules can be measured.
#'
#' @inheritParams rule_classifier
#' @param rules A data frame of `body` and `head` [text][evaluate_rules], or a classifier whose
#'   outcome is not a number.
#' @param data A data frame.
#' @param m The weight of the prior in the m-estimate, in rows. `NULL` is the number of classes.
#' @return A tibble with one row for each rule: `body`, `head` and the columns above.
#' @examples
#' rules <- data.frame(
#'   body = c("Petal.Width >= 1.75", "Sepal.Length >= 7.5"),
#'   head = 'Species == "virginica"'
#' )
#' rule_quality(rules, iris)
#' @export
rule_quality <- function(rules, data, ..., m = NULL, weights = NULL,
                         threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  call <- current_env()
  check_prior_weight(m)
  table <- read_rule_table(rules, call)
  engine <- engine(threads)
  parsed <- parse_pairs(table$body, table$head)
  terms <- drop_unused_terms(parsed$head)$terms
  if (all(parsed$head$length == 1, terms$operator == "==") && length(unique(terms$column)) == 1) {
    heads <- read_heads(parsed$head, call)
    examples <- read_rule_examples(heads, data, enquo(weights), call)
    classes <- match_classes(heads$labels, examples$outcome, "rules", call)
    bodies <- drop_unused_terms(parsed$body)
    compiled <- compile_rules(bodies, one_frame(examples$frame, "data"), engine, call)
    measures <- measure_bodies(compiled, classes, examples, engine, m)
  } else {
    given <- as_given(parsed, table$head, record_of(rules)$missing %||% "omit", call)
    measures <- measure_given(given, table$head, data, enquo(weights), engine, m, call)
  }
  as_tibble(c(table[c("body", "head")], measures))
}

measure_given <- function(given, heads, data, weights, engine, m, call) {
  frame <- as_frame(data, "data", call)
  rows <- read_examples(frame, logical(nrow(frame)), "", eval_tidy(weights, frame), "data", call)
  compiled <- compile_rules(given$body, one_frame(rows$frame, "data"), engine, call)
  count <- function(rules) {
    count_classes(with_rules(compiled, rules), rows, FALSE, engine)[seq_along(rules$length), 1]
  }
  by_class <- function(given) {
    hits <- count(conjoin(given$body, given$head))
    unknown <- count(conjoin(given$body, given$unknown)) * given$unknown$length
    unname(cbind(hits, count(given$body) - unknown - hits))
  }
  counts <- by_class(given)
  groups <- vctrs::vec_group_loc(heads)$loc
  overall <- pick_given(given, which(!duplicated(heads)))
  totals <- by_class(replace(overall, "body", list(keep_uses(overall$body, NULL))))
  measure <- function(i, totals) {
    new_data_frame(measure_rules(counts[i, , drop = FALSE], rep(1L, length(i)), totals, m))
  }
  measures <- Map(function(i, head) measure(i, totals[head, ]), groups, seq_along(groups))
  vctrs::list_unchop(measures, indices = groups, ptype = measure(integer(), c(1, 1)))
}

measure_bodies <- function(compiled, classes, examples, engine, m = NULL) {
  counts <- count_classes(compiled, examples, first_only = FALSE, engine)
  measure_rules(counts[seq_along(classes), , drop = FALSE], classes, examples$totals, m)
}

measure_rules <- function(counts, classes, totals, m = NULL) {
  n_classes <- sum(totals > 0)
  measures <- cpp_measure_rules(t(counts), classes, totals, n_classes, m %||% n_classes)
  coverage <- rule_coverage(counts, classes)
  list(
    cases = coverage$cases,
    hits = coverage$hits,
    coverage = coverage$cases / sum(totals),
    accuracy = coverage$accuracy,
    laplace = measures[, 1],
    m_estimate = measures[, 2],
    foil_gain = measures[, 3],
    likelihood_ratio = measures[, 4] / log(2),
    p_value = stats::pchisq(measures[, 4], max(n_classes - 1, 1), lower.tail = FALSE)
  )
}

rule_coverage <- function(counts, classes) {
  cases <- rowSums(counts)
  hits <- counts[cbind(seq_along(classes), classes)]
  list(cases = cases, hits = hits, accuracy = hits / replace(cases, cases == 0, NA))
}
