#' The rule classifier object
#'
#' Every learner, [rule_classifier()] and [as_rule_classifier()] return a list of class
#' `druid_classifier`. It holds no pointers, so [saveRDS()] keeps it whole.
#'
#' @section Elements:
#' * `rules`: a tibble with each rule's `body` and `head` as R code, and the `class` that it
#'   predicts. The default rule is not in it.
#' * `conflict`: how a row that several rules cover is classified; see [rule_classifier()]. It is
#'   `"sum"` for a [rule_ensemble()], which has a few more elements.
#' * `default`: the class of a row that no rule covers.
#' * `counts`: a matrix with a column for each class, a row for each rule, and a last row for the
#'   default rule. In a decision list, a rule counts only the training rows that no earlier rule
#'   covers.
#' * `outcome`: the `name` of the class column, its `levels`, its `kind` (`"text"` or `"logical"`)
#'   and whether it is `ordered`.
#' * `labels`: for each text column that the rules use, the values seen in training.
#' * `value_labels`: for each labelled column that they use, its named codes.
#' * `confusion`: the training rows by true class (rows) and predicted class, or `NULL` for a
#'   classifier that was built without data or from a tree.
#' * `method`: what made it, in words.
#' * `version`: the format of this list, now 2. Later releases read earlier formats.
#' @seealso [predict.druid_classifier()], [tidy.druid_classifier()], [plot.druid_classifier()].
#' @name druid_classifier
NULL

classifier_version <- 2L

conflict_methods <- c("first", "majority", "accuracy", "laplace", "counts")

# `classes` and `default` are positions among the outcome's levels.
new_classifier <- function(bodies, classes, default, conflict, outcome, method, counts = NULL) {
  rules <- list(body = bodies, head = head_text(outcome, classes), class = outcome$levels[classes])
  model <- list(
    rules = tibble::new_tibble(rules, nrow = length(bodies)),
    conflict = conflict,
    default = outcome$levels[[default]],
    counts = counts,
    outcome = outcome[c("name", "levels", "kind", "ordered")],
    labels = list(),
    value_labels = list(),
    confusion = NULL,
    method = method,
    version = classifier_version
  )
  structure(model, class = "druid_classifier")
}

head_text <- function(outcome, classes) {
  levels <- if (outcome$kind == "logical") as.logical(outcome$levels) else outcome$levels
  n <- length(classes)
  term_text(new_terms(rep(outcome$name, n), rep("==", n), as.list(levels[classes])))
}

# Records how the classifier, whose bodies are `compiled`, does on its training `examples`.
count_training_rows <- function(model, compiled, examples, engine) {
  model$counts <- count_classes(compiled, examples, model$conflict == "first", engine)
  used <- pick_encoded(compiled, unique(compiled$column[compiled$item]))
  model$labels <- text_labels(used)
  model$value_labels <- value_labels_of(used$schemes)
  if (model$outcome$kind == "number") {
    return(model)
  }
  levels <- model$outcome$levels
  n <- length(levels)
  model$confusion <- matrix(0, n, n, dimnames = list(truth = levels, prediction = levels))
  if (model$conflict == "first") {
    classes <- rule_classes(model)
    model$confusion[, unique(classes)] <- t(rowsum(model$counts, classes, reorder = FALSE))
  } else {
    cells <- examples$classes + n * (classify(model, compiled, engine) - 1L)
    model$confusion[] <- sum_weights(cells, n^2, examples$weights)
  }
  model
}

training_accuracy <- function(model) {
  if (is.null(model$confusion)) NA_real_ else sum(diag(model$confusion)) / sum(model$confusion)
}

# Each rule's class as a position among the levels, with the default rule last.
rule_classes <- function(model) {
  match(c(model$rules$class, model$default), model$outcome$levels)
}

class_factor <- function(classes, outcome) {
  structure(classes, levels = outcome$levels, class = c(if (outcome$ordered) "ordered", "factor"))
}

check_classifier <- function(model, call = caller_env()) {
  if (!isTRUE(model$version <= classifier_version)) {
    stop_druid(
      c("This classifier was saved by a later release of druid.", i = "Update the package."),
      "version", call
    )
  }
}
