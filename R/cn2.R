#' Learn rules with CN2
#'
#' CN2 finds each rule by a beam search from general to specific, and keeps only rules whose classes
#' differ significantly from those of all the training rows, by the likelihood ratio test. It prunes
#' nothing, so on noisy data it gives many narrow rules; raise `min_cases` or lower `alpha` for
#' fewer.
#'
#' The number of rules grows with the rows, so its time grows with about their square.
#'
#' *Ordered*: each search finds the best rule for any class, and all the rows that it covers are
#' removed. The list ends when no significant rule scores better than the rows that are left, whose
#' commonest class is the default.
#'
#' *Unordered*: each class is learned in turn, and only the covered rows of that class are removed.
#' To classify a row, the training rows of all the rules that cover it are added up by class. The
#' default class is the commonest.
#'
#' @inheritSection ripper Data
#' @inheritParams ripper
#' @param ordered Whether to learn a decision list, or rules that vote.
#' @param measure What ranks rules: Laplace accuracy (1991), or entropy (1989; ordered only).
#' @param beam How many rules are refined at each step of a search.
#' @param alpha The significance level; 1 turns the test off.
#' @param max_length The most conditions in a rule.
#' @inherit ripper return
#' @references Clark, P. and Niblett, T. (1989). The CN2 induction algorithm. *Machine Learning*, 3,
#'   261-283.
#'
#' Clark, P. and Boswell, R. (1991). Rule induction with CN2: some recent improvements. *Machine
#' Learning: EWSL-91*, 151-163.
#' @family learners
#' @examples
#' cn2(Species ~ ., iris)
#' cn2(Species ~ ., iris, ordered = FALSE)
#' @export
cn2 <- function(formula = NULL, data = NULL, ..., x = NULL, y = NULL, ordered = TRUE,
                measure = c("laplace", "entropy"), beam = 5, alpha = 0.01, min_cases = 2,
                max_length = Inf, weights = NULL, threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  call <- current_env()
  check_flag(ordered)
  measure <- check_choice(measure, c("laplace", "entropy"))
  if (!ordered && measure == "entropy") {
    stop_argument(measure, "measure", '"laplace" for unordered rules', call)
  }
  check_share(alpha)
  options <- search_options(beam, min_cases, max_length, call)
  examples <- read_training(formula, enquo(data), x, enquo(y), enquo(weights), call)
  degrees <- max(sum(examples$totals > 0) - 1, 1)
  options <- c(options, list(
    ordered = ordered,
    by_entropy = measure == "entropy",
    min_statistic = if (alpha < 1) stats::qchisq(alpha, degrees, lower.tail = FALSE) else -Inf
  ))
  conflict <- if (ordered) "first" else "counts"
  learn_classifier("cn2", "CN2", examples, options, threads, call, conflict)
}

search_options <- function(beam, min_cases, max_length, call) {
  check_whole(beam, 1, call = call)
  check_whole(min_cases, 1, call = call)
  check_whole(max_length, 1, allow_infinite = TRUE, call = call)
  list(beam = as_core_count(beam), min_cases = min_cases, max_length = max_length)
}
