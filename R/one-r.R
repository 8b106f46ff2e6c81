#' Learn rules on one column with 1R
#'
#' For each column, 1R gives every value the class that is commonest among its rows. It keeps the
#' column that makes the fewest errors, or the first of several. It is a baseline for other
#' learners.
#'
#' A missing value is a value of its own here, written `is.na(x)`. Numbers are cut into intervals:
#' each is extended until its commonest class has `min_cases` rows, and then for as long as the next
#' value favours that class. Neighbouring intervals of the same class are joined.
#'
#' @inheritSection ripper Data
#' @inheritParams ripper
#' @param min_cases Holte's minimum bucket: the fewest rows of its class in any interval but the
#'   last.
#' @inherit ripper return
#' @references Holte, R. C. (1993). Very simple classification rules perform well on most commonly
#'   used datasets. *Machine Learning*, 11, 63-90.
#' @family learners
#' @examples
#' one_r(Species ~ ., iris)
#' @export
one_r <- function(formula = NULL, data = NULL, ..., x = NULL, y = NULL, min_cases = 6,
                  weights = NULL, threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  check_whole(min_cases, 1)
  call <- current_env()
  examples <- read_training(formula, enquo(data), x, enquo(y), enquo(weights), call)
  learn_classifier("one_r", "1R", examples, list(min_cases = min_cases), threads, call)
}
