#' @section Compare tables:
#' * [key_differences()]: the few differences that matter, with an outcome, weights or clusters.
#'   [Print or summarise][print.druid_differences], [plot][plot.druid_differences] or
#'   [tidy][tidy.druid_differences] them.
#' * [druid()]: every outstanding discriminating rule.
#'
#' @section Understand rules:
#' * [summary()][summary.druid_rules] and [plot()][plot.druid_rules] give the overview.
#' * [distinct_rules()] folds rules that tell one story, and [folded_rules()] lists what it dropped.
#' * [explain_rule()] says why a rule is or is not there.
#' * [druid_sweep()] shows how much the thresholds matter.
#' * [name_populations()] and [mentions()] name and filter.
#'
#' @section Check and reuse rules:
#' * [evaluate_rules()] counts rules in other data; [confint()][confint.druid_rules] gives
#'   intervals.
#' * [rule_quality()] scores rules, and [check_rules()] finds conflicts and gaps among them.
#' * [rule_matrix()], [rule_exprs()] and [as_arules()] hand rules to models, dplyr and arules.
#'
#' @section Predict:
#' * [rule_ensemble()]: a scorecard, for the best ranking and probabilities.
#' * [ripper()], [c45_rules()], [cn2()], [sequential_covering()] and [one_r()]: the classic
#'   learners.
#' * [rule_classifier()] and [as_rule_classifier()]: rules written by hand, or taken from a tree.
#' * [predict()][predict.druid_classifier] works in memory and in a database, and
#'   [decision_rules()] in tidymodels.
#'
#' @aliases druid-package NULL
#' @import rlang
#' @importFrom Rcpp sourceCpp
#' @importFrom tibble as_tibble
#' @importFrom tidyselect everything
#' @importFrom vctrs new_data_frame vec_size
#' @useDynLib druid, .registration = TRUE
"_PACKAGE"
