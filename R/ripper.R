#' Learn a decision list with RIPPER
#'
#' RIPPER learns few, short rules and copes with noise, which makes it the decision list to try
#' first. For a risk or a ranking, use [rule_ensemble()].
#'
#' Classes are learned from the rarest; the commonest is the default. For each rule, the rows not
#' yet covered are split at random. The rule is grown on two thirds by FOIL gain, and its last
#' conditions are pruned on the other third. Rules are added until the description length of the
#' rules and their errors is 64 bits over its lowest. Each optimisation pass then sets every rule
#' against a replacement and a revision, keeps the one that gives the shortest description, and
#' covers any rows that are left. Rules that lengthen the description are deleted.
#'
#' Two details go beyond the paper. Pruning compares Laplace accuracies, since plain accuracy is
#' undefined for a rule that covers no pruning row. And a rule is also deleted if it is wrong on
#' half of the rows that only it covers. Call [set.seed()] first for the same rules each time.
#'
#' @section Data:
#' Give `formula` and `data` (in either order), or `x` and `y`. The class is a factor, text or
#' logical, with up to 10,000 levels. Rows where it is missing are left out, with a message.
#'
#' Numbers, dates, times and durations are compared with thresholds that the learner finds. Factors,
#' text and logicals are tested with `==`, and ordered factors by runs of levels, with `%in%`. Rows
#' with missing predictors are kept: a missing value satisfies no comparison, and a rule can ask for
#' `is.na(x)` or `!is.na(x)`. Identifiers, as [druid()] defines them, are left out with a message,
#' unless the formula names them.
#'
#' `weights` are of two kinds. With *frequencies*, as in a table of counts, a weight of 2 is two
#' rows. *Importance weights*, such as class or survey weights, say how much each row matters, and
#' their scale changes nothing: a learner takes them as worth `sum(w)^2 / sum(w^2)` rows in all, and
#' the classifier's counts scale them to average 1. Whole numbers are frequencies, unless there are
#' 20 rows or more and each class has one weight throughout. Other numbers are importance weights.
#' To say which you mean, use `hardhat::frequency_weights()` or `hardhat::importance_weights()`.
#'
#' @param formula A formula of column names, such as `class ~ .`, `class ~ a + b`,
#'   `class ~ . - id` or `factor(am) ~ .`.
#' @param data A data frame.
#' @param ... Must be empty.
#' @param x,y A data frame or matrix of predictors, and the class of each row or the name of its
#'   column in `x`.
#' @param passes The number of optimisation passes.
#' @param min_cases The fewest rows of its class that a rule may cover while it is grown.
#' @param weights Case weights: a column of `data`, which is then not a predictor, or a vector. They
#'   are frequencies or importance weights; see the section on data in [ripper()].
#' @inheritParams rule_classifier
#' @return A [rule classifier][druid_classifier].
#' @references Cohen, W. W. (1995). Fast effective rule induction. *Proceedings of the Twelfth
#'   International Conference on Machine Learning*, 115-123.
#' @family learners
#' @examples
#' set.seed(1)
#' model <- ripper(Species ~ ., iris)
#' model
#' predict(model, iris[c(1, 51, 101), ])
#'
#' ripper(Survived ~ ., as.data.frame(Titanic), weights = Freq)
#' @export
ripper <- function(formula = NULL, data = NULL, ..., x = NULL, y = NULL, passes = 2, min_cases = 2,
                   weights = NULL, threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  check_whole(passes, 0)
  check_whole(min_cases, 1)
  call <- current_env()
  examples <- read_training(formula, enquo(data), x, enquo(y), enquo(weights), call)
  options <- list(min_cases = min_cases, passes = as_core_count(passes), seed = draw_seed())
  learn_classifier("ripper", "RIPPER", examples, options, threads, call)
}
