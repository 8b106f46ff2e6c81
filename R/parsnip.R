#' Rule classifiers in tidymodels
#'
#' A parsnip model specification whose engines are druid's learners, for use in workflows,
#' resampling and tuning. It predicts classes and probabilities, takes case weights, and needs no
#' dummy variables or imputation.
#'
#' Give a learner's other arguments to `parsnip::set_engine()`. `parsnip::extract_fit_engine()`
#' returns the [rule classifier][druid_classifier], whose class is called `..y` if a workflow or
#' `fit_xy()` fitted it.
#'
#' @param mode Always `"classification"`.
#' @param engine `"ripper"`, `"c45_rules"`, `"cn2"`, `"sequential_covering"` or `"one_r"`.
#' @param min_n The learner's `min_cases`.
#' @return A model specification.
#' @examplesIf rlang::is_installed("parsnip")
#' spec <- parsnip::set_engine(decision_rules(min_n = 3), "cn2", beam = 3)
#' fitted <- parsnip::fit(spec, Species ~ ., iris)
#' predict(fitted, iris[c(1, 51, 101), ], type = "prob")
#' @export
decision_rules <- function(mode = "classification", engine = "ripper", min_n = NULL) {
  check_installed("parsnip", "to make a model specification.", version = "1.1.0")
  register_with_parsnip()
  parsnip::new_model_spec(
    "decision_rules",
    args = list(min_n = enquo(min_n)),
    eng_args = NULL,
    mode = mode,
    user_specified_mode = !missing(mode),
    method = NULL,
    engine = engine,
    user_specified_engine = !missing(engine)
  )
}

#' @rdname decision_rules
#' @param object A specification from `decision_rules()`.
#' @param parameters A one-row tibble or named list of main arguments to change.
#' @param fresh Whether to replace all the arguments, not only those given.
#' @param ... Engine arguments to change.
#' @importFrom stats update
#' @export
update.decision_rules <- function(object, parameters = NULL, min_n = NULL, fresh = FALSE, ...) {
  parsnip::update_spec(object, parameters, list(min_n = enquo(min_n)), fresh, "decision_rules", ...)
}

# A specification may be read from a file or sent to a worker, so the model is registered as soon as
# both packages are loaded.
register_when_parsnip_loads <- function() {
  setHook(packageEvent("parsnip", "onLoad"), function(...) register_with_parsnip())
  if (isNamespaceLoaded("parsnip")) {
    register_with_parsnip()
  }
}

register_with_parsnip <- function(model = "decision_rules", mode = "classification") {
  if (model %in% parsnip::get_from_env("models")) {
    return(invisible())
  }
  parsnip::set_new_model(model)
  parsnip::set_model_mode(model, mode)
  for (engine in c("ripper", "c45_rules", "cn2", "sequential_covering", "one_r")) {
    parsnip::set_model_engine(model, mode, engine)
    parsnip::set_dependency(model, engine, "druid", mode)
    parsnip::set_model_arg(
      model, engine, "min_n", "min_cases", list(pkg = "dials", fun = "min_n"), has_submodel = FALSE
    )
    parsnip::set_fit(model, mode, engine, list(
      # To give `x` and `y`, parsnip would drop the rows with missing predictors.
      interface = "formula",
      protect = c("formula", "data", "weights"),
      func = c(pkg = "druid", fun = engine),
      defaults = list()
    ))
    parsnip::set_encoding(model, mode, engine, list(
      predictor_indicators = "none",
      compute_intercept = FALSE,
      remove_intercept = FALSE,
      allow_sparse_x = FALSE
    ))
    for (type in c("class", "prob")) {
      parsnip::set_pred(model, mode, engine, type, list(
        pre = NULL,
        post = if (type == "class") parsnip_classes else parsnip_probabilities,
        func = c(fun = "predict"),
        args = list(object = quote(object$fit), new_data = quote(new_data), type = type)
      ))
    }
  }
}

parsnip_classes <- function(predictions, object) {
  predictions$.pred_class
}

parsnip_probabilities <- function(predictions, object) {
  set_names(predictions, object$fit$outcome$levels)
}
