#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

#' A classifier's rules and fit as tibbles
#'
#' `tidy()` lists the rules, and [rule_classifier()] rebuilds the classifier from that table.
#' `glance()` describes the whole classifier in one row. An ensemble has
#' [its own methods][tidy.druid_ensemble].
#'
#' @param x A [rule classifier][druid_classifier].
#' @param ... Must be empty.
#' @return `tidy()` has a row for each rule, in order, and a last row for the default rule:
#' * `rule`: its number.
#' * `body`, `head`: R code. The default rule's body is `TRUE`.
#' * `class`: the class that it predicts.
#' * `cases`, `hits`, `accuracy`: its training rows, those in its class, and their ratio. In a
#'   decision list, a rule counts only the rows that no earlier rule covers.
#' * `n_<class>`: its training rows in each class.
#' * `default`: whether it is the default rule.
#' * `conflict`: the classifier's way to settle conflicts.
#'
#' `glance()` has `method`, `conflict`, `rules` and `conditions` (both without the default rule),
#' `classes`, `nobs` (the training rows, by weight), `coverage` (the share of them that some rule
#' covers) and `accuracy`. That is the accuracy on the training rows, which is optimistic. The last
#' three are `NA` for a classifier that was built without data or from a tree.
#' @examples
#' rules <- data.frame(body = "Petal.Length < 2.5", head = 'Species == "setosa"')
#' model <- rule_classifier(rules, iris, default = "virginica")
#' tidy(model)
#' glance(model)
#' @export
tidy.druid_classifier <- function(x, ...) {
  check_no_dots(...)
  check_classifier(x)
  classes <- rule_classes(x)
  n <- length(classes)
  as_tibble(c(
    list(
      rule = seq_len(n),
      body = c(x$rules$body, "TRUE"),
      head = head_text(x$outcome, classes),
      class = class_factor(classes, x$outcome)
    ),
    rule_coverage(x$counts, classes),
    class_columns(x$counts, paste0("n_", x$outcome$levels)),
    list(default = seq_len(n) == n, conflict = x$conflict)
  ))
}

#' @rdname tidy.druid_classifier
#' @export
glance.druid_classifier <- function(x, ...) {
  check_no_dots(...)
  check_classifier(x)
  classifier_overview(x, parse_rules(x$rules$body))
}

classifier_overview <- function(x, bodies) {
  n_rows <- sum(x$confusion %||% NA_real_)
  tibble::tibble(
    method = x$method,
    conflict = x$conflict,
    rules = nrow(x$rules),
    conditions = sum(bodies$length),
    classes = length(x$outcome$levels),
    nobs = n_rows,
    coverage = 1 - sum(x$counts[nrow(x$counts), ]) / n_rows,
    accuracy = training_accuracy(x)
  )
}
