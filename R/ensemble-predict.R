#' Predict with a rule ensemble
#'
#' A row's score is the starting value plus the weights of the rules that cover it. Columns and
#' labels are read as by [predict.druid_classifier()].
#'
#' @param object A result of [rule_ensemble()].
#' @param type What to return. By default `"class"`, or `"numeric"` for a numeric outcome.
#' @inheritParams predict.druid_classifier
#' @return A tibble with one row for each row of `new_data`:
#' * `"class"`: `.pred_class`, the likeliest class.
#' * `"prob"`: `.pred_<level>` for each class.
#' * `"numeric"`: `.pred`.
#' * `"rule"`: `.pred_rules`, the numbers in [tidy()][tidy.druid_ensemble] of the rules behind each
#'   row's score, and `.pred_rule`, the first of them.
#'
#' `augment()` returns `new_data` with the predictions in front. For a lazy table the result is a
#' lazy table, as from [predict.druid_classifier()].
#' @examples
#' model <- rule_ensemble(Species ~ ., iris)
#' predict(model, iris[c(1, 51, 101), ], type = "prob")
#' @export
predict.druid_ensemble <- function(object, new_data, type = NULL, ...,
                                   threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  check_classifier(object)
  types <- c(prediction_types(object), "rule")
  type <- check_choice(type %||% types, types, "type")
  predict_types(object, new_data, type, engine(threads), current_env())
}

prediction_types <- function(model) {
  if (model$outcome$kind == "number") "numeric" else c("class", "prob")
}

# What each rule adds to each class's score.
rule_points <- function(model) {
  certain_of(
    match(model$rules$class, model$outcome$levels), length(model$intercepts)
  ) * model$rules$weight
}

ensemble_scores <- function(model, compiled, engine) {
  scores <- cpp_sum_votes(compiled, rule_points(model), engine)
  scores + rep(unname(model$intercepts), each = nrow(scores))
}

softmax <- function(scores) {
  odds <- exp(scores - scores[cbind(seq_len(nrow(scores)), max.col(scores, ties.method = "first"))])
  odds / rowSums(odds)
}
