#' Learn rules from a decision tree with C4.5rules
#'
#' C4.5rules grows a tree and simplifies its paths. It gives more rules than [ripper()], for every
#' class, and is often a little more accurate.
#'
#' 1. An unpruned tree is grown by gain ratio. A row with a missing value goes down every branch in
#'    part, and a threshold pays for the number of thresholds tried (Quinlan 1996). A column
#'    splits by whether it is missing where that gains more than its values do.
#' 2. Each leaf gives a rule. Its conditions are dropped, one at a time, for as long as that does
#'    not raise the pessimistic estimate of its error rate.
#' 3. Of each class's rules, the subset with the shortest description length is kept. Up to 10
#'    rules, every subset is tried. Beyond that, it is the best of 11 greedy searches from random
#'    subsets, so call [set.seed()] first for the same rules each time.
#' 4. Classes are ordered by fewest false positives. The default class is the commonest among the
#'    rows that no rule covers.
#' 5. Any rule without which the list makes fewer training errors is dropped.
#'
#' @inheritSection ripper Data
#' @inheritParams ripper
#' @param confidence The confidence factor of the pessimistic estimate, above 0 and at most 0.5.
#'   Lower values give shorter rules.
#' @param min_cases The fewest rows that at least two branches of a split must have.
#' @inherit ripper return
#' @references Quinlan, J. R. (1993). *C4.5: Programs for Machine Learning*. Morgan Kaufmann.
#'
#' Quinlan, J. R. (1996). Improved use of continuous attributes in C4.5. *Journal of Artificial
#' Intelligence Research*, 4, 77-90.
#' @family learners
#' @examples
#' set.seed(1)
#' c45_rules(Species ~ ., iris)
#' @export
c45_rules <- function(formula = NULL, data = NULL, ..., x = NULL, y = NULL, confidence = 0.25,
                      min_cases = 2, weights = NULL, threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  call <- current_env()
  if (!is_number(confidence) || confidence <= 0 || confidence > 0.5) {
    stop_argument(confidence, "confidence", "one number above 0 and at most 0.5", call)
  }
  check_whole(min_cases, 1)
  examples <- read_training(formula, enquo(data), x, enquo(y), enquo(weights), call)
  options <- list(
    min_cases = min_cases,
    confidence = confidence,
    deviate = stats::qnorm(confidence, lower.tail = FALSE),
    seed = draw_seed()
  )
  learn_classifier("c45_rules", "C4.5rules", examples, options, threads, call)
}
