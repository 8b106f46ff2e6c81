#' Predict with a rule classifier
#'
#' A rule covers the rows where its body, as R code, is `TRUE`. So a missing value satisfies no
#' comparison, and neither does a label that was not seen in training, which gives a warning.
#' Columns are found by name and labels by their text; only the columns that the rules use are
#' needed.
#'
#' @section Probabilities:
#' They start from the class counts of the training rows that the deciding rule classified or, among
#' unordered rules, from the votes. A row that no rule covers gets the default class, and the counts
#' of the training rows that no rule covered. A rule with no training rows counts one of its class.
#'
#' Rules look purer on their training rows than they are, so the counts are shrunk toward the shares
#' of the classes among all the rules' counts, and no probability is 0 or 1. To `n` rows are added
#' `2 / r + (44 - 40 * r) * k * n / N` with those shares, where `k` rules count `N` rows in all and
#' remove the share `r` of their Gini impurity. To votes that are not counts, one vote is added. So
#' a small rule for a rare class can predict that class and yet not make it the likeliest. A
#' classifier from [as_rule_classifier()] keeps its tree's probabilities.
#'
#' @param object,x A [rule classifier][druid_classifier].
#' @param new_data A data frame, or a lazy table from dbplyr or sparklyr.
#' @param type What to return.
#' @param ... Must be empty.
#' @param threads The most threads to use.
#' @return A tibble with one row for each row of `new_data`:
#' * `"class"`: `.pred_class`, a factor.
#' * `"prob"`: `.pred_<level>` for each class.
#' * `"rule"`: `.pred_rule`, the number in [tidy()][tidy.druid_classifier] of the first rule that
#'   covers the row, or else of the default rule; and `.pred_rules`, a list of all the rules that
#'   cover it, the default rule aside.
#'
#' `augment()` returns `new_data` with the class and probability columns in front.
#'
#' For a lazy table the result is a lazy table too, which the database computes. Its `.pred_class`
#' is text, it has no `.pred_rules`, and unseen labels give no warning. A database keeps no order of
#' rows, so use `augment()` to have each prediction beside its row.
#' @examples
#' rules <- data.frame(
#'   body = c("Petal.Length < 2.5", "Petal.Width >= 1.75"),
#'   head = c('Species == "setosa"', 'Species == "virginica"')
#' )
#' model <- rule_classifier(rules, iris, default = "versicolor")
#' flowers <- iris[c(1, 51, 101), ]
#' predict(model, flowers)
#' predict(model, flowers, type = "rule")
#' augment(model, flowers)
#' @export
predict.druid_classifier <- function(object, new_data, type = c("class", "prob", "rule"), ...,
                                     threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  check_classifier(object)
  type <- check_choice(type, c("class", "prob", "rule"))
  predict_types(object, new_data, type, engine(threads), current_env())
}

#' @rdname predict.druid_classifier
#' @export
augment.druid_classifier <- function(x, new_data, ..., threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  check_classifier(x)
  if (!missing(new_data) && is_lazy_table(new_data)) {
    return(predict_lazily(x, new_data, prediction_types(x), current_env(), colnames(new_data)))
  }
  predictions <- predict_types(x, new_data, prediction_types(x), engine(threads), current_env())
  frame <- as_frame(new_data, "new_data", current_env())
  vctrs::vec_cbind(predictions, frame[!names(frame) %in% names(predictions)])
}

predict_types <- function(model, new_data, types, engine, call) {
  if (missing(new_data)) {
    stop_druid("Give the rows to classify as {.arg new_data}.", "argument", call)
  }
  if (is_lazy_table(new_data)) {
    return(predict_lazily(model, new_data, types, call))
  }
  frame <- as_frame(new_data, "new_data", call)
  bodies <- parse_rules(model$rules$body, call = call)
  compiled <- compile_rules(bodies, one_frame(frame, "new_data"), engine, call)
  check_value_labels(model$value_labels, compiled$schemes, call)
  warn_unseen_labels(model$labels, text_labels(compiled))
  names <- paste0(".pred_", model$outcome$levels)
  columns <- lapply(types, function(type) {
    switch(type,
      class = list(.pred_class = class_factor(classify(model, compiled, engine), model$outcome)),
      prob = class_columns(class_probabilities(model, compiled, engine), names),
      numeric = list(.pred = c(ensemble_scores(model, compiled, engine))),
      rule = list(
        .pred_rule = cpp_first_rule(compiled, engine),
        .pred_rules = cpp_fired_rules(compiled, engine)
      )
    )
  })
  tibble::new_tibble(do.call(c, columns), nrow = nrow(frame))
}

class_columns <- function(matrix, names) {
  set_names(lapply(seq_along(names), function(k) unname(matrix[, k])), names)
}

warn_unseen_labels <- function(seen, found) {
  names(seen) <- text_key(names2(seen))
  found <- found[intersect(names(seen), names(found))]
  unseen <- Map(function(new, old) setdiff(text_key(new), text_key(old)), found, seen[names(found)])
  unseen <- unseen[lengths(unseen) > 0]
  if (length(unseen) == 0) {
    return(invisible())
  }
  i <- seq_along(unseen)
  lines <- sprintf("{.val {unseen[[%d]]}} in column {.val {names(unseen)[[%d]]}}", i, i)
  warn_druid(
    c("{.arg new_data} has values that were not seen in training:", set_names(lines, "*")),
    "unseen_level"
  )
}
