#' Learn rules with CN2
#'
#' CN2 finds each rule by a beam search from general to specific, and keeps only rules whose classes
#' differ significantly from those of all the training rows, by the likelihood ratio test.
#'
#' *Ordered*: each search finds the best rule for any class, and all the rows that it covers are
#' removed. The list ends when no significant rule scores better than the rows that are left, whose
#' commonest class is the default.
#'
#' *Unordered*: each class is learned in turn, and only the covered rows of that class are removed.
#' To classify a row, the training rows of all the rules that cover it are added up by class. The
#' default class is the commonest.
#'
#' @section Pruning:
#' As published, the method fits noise: its rules grow in number with the rows, and its time with
#' about their square. `prune = FALSE` gives that method. The default differs from it in two ways.
#'
#' * A condition is added only if the rows that it keeps differ from those that it removes: their
#'   likelihood ratio statistic must be at least `1.3 * log(n)`, for the `n` rows that it parts.
#' * Rules are ranked by the m-estimate, with `m = sqrt(n) + n / 100` for a class of `n` rows. So a
#'   broad rule beats a small, lucky part of it.
#'
#' A class that depends only on a combination of columns, none of which tells anything alone, may
#' need `prune = FALSE`.
#'
#' @inheritSection ripper Data
#' @inheritParams ripper
#' @param ordered Whether to learn a decision list, or rules that vote.
#' @param measure What ranks rules: `"m_estimate"`, `"laplace"` (1991) or `"entropy"` (1989; ordered
#'   only). The default is `"m_estimate"`, or `"laplace"` if `prune` is `FALSE`.
#' @param prune Whether to stop short of fitting noise; see below.
#' @param beam How many rules are refined at each step of a search.
#' @param alpha The significance level; 1 turns the test off. The test takes importance weights
#'   at an average of 1, so uneven ones make it more lenient.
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
                measure = NULL, prune = TRUE, beam = 5, alpha = 0.01, min_cases = 2,
                max_length = Inf, weights = NULL, threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  call <- current_env()
  check_flag(ordered)
  options <- search_options(measure, cn2_measures, prune, beam, min_cases, max_length, call)
  if (!ordered && identical(measure, "entropy")) {
    stop_argument(measure, "measure", '"m_estimate" or "laplace" for unordered rules', call)
  }
  check_share(alpha)
  examples <- read_training(formula, enquo(data), x, enquo(y), enquo(weights), call)
  degrees <- max(sum(examples$totals > 0) - 1, 1)
  statistic <- if (alpha < 1) stats::qchisq(alpha, degrees, lower.tail = FALSE) else -Inf
  options <- c(options, ordered = ordered, min_statistic = statistic * evidence_scale(examples))
  conflict <- if (ordered) "first" else "counts"
  learn_classifier("cn2", "CN2", examples, options, threads, call, conflict)
}

# In the order of `Cn2Measure` in src/learn/learners.h.
cn2_measures <- c("m_estimate", "laplace", "entropy")

search_options <- function(measure, measures, prune, beam, min_cases, max_length, call) {
  check_flag(prune, call = call)
  measure <- measure %||% if (prune) "m_estimate" else "laplace"
  measure <- check_choice(measure, measures, call = call)
  check_whole(beam, 1, call = call)
  check_whole(min_cases, 1, call = call)
  check_whole(max_length, 1, allow_infinite = TRUE, call = call)
  list(
    measure = match(measure, measures) - 1L, prune = prune, beam = as_core_count(beam),
    min_cases = min_cases, max_length = max_length
  )
}
