#' Rule classifiers in tidymodels
#'
#' A parsnip model specification whose engines are druid's learners, for use in workflows,
#' resampling and tuning. It predicts classes, probabilities or numbers, takes case weights, and
#' needs no dummy variables or imputation.
#'
#' Give a learner's other arguments to `parsnip::set_engine()`. `parsnip::extract_fit_engine()`
#' returns the [rule classifier][druid_classifier], whose class is called `..y` if a workflow or
#' `fit_xy()` fitted it.
#'
#' @section Tuning:
#' Mark `min_n` or any of these engine arguments with `tune()`. Each comes with a range.
#'
#' | Engine | Argument | Range |
#' |---|---|---|
#' | `"rule_ensemble"` | `max_rules` | 1 to 50 |
#' | | `max_length` | 1 to 8 |
#' | `"ripper"` | `passes` | 0 to 5 |
#' | `"c45_rules"` | `confidence` | 0.01 to 0.5 |
#' | `"cn2"`, `"sequential_covering"` | `beam` | 1 to 10 |
#' | | `max_length` | 1 to 8 |
#' | | `prune` | Both |
#' | | `measure` | All but `"entropy"`, which unordered rules cannot use |
#' | `"cn2"` | `ordered` | Both |
#' | | `alpha` | 0.00001 to 0.1, on a log scale |
#' | `"sequential_covering"` | `search` | Both |
#' | | `order` | `"rarity"`, `"prevalence"` |
#' | | `min_accuracy` | 0.5 to 0.95 |
#' | | `max_rules` | 1 to 50 |
#' | | `m` | 1 to 1000, on a log scale |
#'
#' @param mode `"classification"`, or for the engine `"rule_ensemble"` also `"regression"`.
#' @param engine `"rule_ensemble"`, `"ripper"`, `"c45_rules"`, `"cn2"`, `"sequential_covering"` or
#'   `"one_r"`.
#' @param min_n The learner's `min_cases`. An ensemble has none.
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

register_with_parsnip <- function(model = "decision_rules") {
  if (model %in% parsnip::get_from_env("models")) {
    return(invisible())
  }
  parsnip::set_new_model(model)
  for (mode in c("classification", "regression")) {
    parsnip::set_model_mode(model, mode)
    register_engine(model, mode, "rule_ensemble")
  }
  for (engine in c("ripper", "c45_rules", "cn2", "sequential_covering", "one_r")) {
    register_engine(model, "classification", engine)
    parsnip::set_model_arg(
      model, engine, "min_n", "min_cases", list(pkg = "dials", fun = "min_n"), has_submodel = FALSE
    )
  }
}

register_engine <- function(model, mode, engine) {
  parsnip::set_model_engine(model, mode, engine)
  parsnip::set_dependency(model, engine, "druid", mode)
  parsnip::set_fit(model, mode, engine, list(
    # To give `x` and `y`, parsnip would drop the rows with missing predictors.
    interface = "formula",
    protect = c("formula", "data", "weights"),
    func = c(pkg = "druid", fun = "fit_decision_rules"),
    defaults = list(learner = engine)
  ))
  parsnip::set_encoding(model, mode, engine, list(
    predictor_indicators = "none",
    compute_intercept = FALSE,
    remove_intercept = FALSE,
    allow_sparse_x = FALSE
  ))
  for (type in if (mode == "regression") "numeric" else c("class", "prob")) {
    parsnip::set_pred(model, mode, engine, type, list(
      pre = NULL,
      post = if (type == "prob") parsnip_probabilities else parsnip_predictions,
      func = c(fun = "predict"),
      args = list(object = quote(object$fit), new_data = quote(new_data), type = type)
    ))
  }
}

#' Support for tidymodels
#'
#' parsnip and tune call these for [decision_rules()], and can only call exported functions.
#'
#' @param formula,data,... Passed to the learner.
#' @param learner The learner's name.
#' @param weights Case weights as parsnip passes them: integers if they are frequencies.
#' @param values The names of an engine and of one of its arguments.
#' @return A [rule classifier][druid_classifier], or a parameter object from dials.
#' @keywords internal
#' @export
fit_decision_rules <- function(formula, data, ..., learner, weights = NULL) {
  if (!is.null(weights)) {
    mark <- if (is.integer(weights)) hardhat::frequency_weights else hardhat::importance_weights
    weights <- mark(weights)
  }
  eval_bare(call2(learner, quote(formula), quote(data), !!!list(...), weights = weights))
}

#' @rdname fit_decision_rules
#' @export
decision_rules_parameter <- function(values) {
  named <- function(label) set_names(label, values[[2]])
  number <- function(label, range, trans = NULL) {
    dials::new_quant_param(typeof(range), range, c(TRUE, TRUE), trans = trans, label = named(label))
  }
  choice <- function(label, choices) {
    dials::new_qual_param(typeof(choices), choices, label = named(label))
  }
  measures <- if (values[[1]] == "cn2") setdiff(cn2_measures, "entropy") else covering_measures
  switch(values[[2]],
    passes = number("Optimisation Passes", c(0L, 5L)),
    confidence = number("Confidence Factor", c(0.01, 0.5)),
    beam = number("Beam Width", c(1L, 10L)),
    max_length = number("Most Conditions in a Rule", c(1L, 8L)),
    prune = choice("Pruning", c(TRUE, FALSE)),
    measure = choice("Rule Measure", measures),
    ordered = choice("Ordered Rules", c(TRUE, FALSE)),
    alpha = number("Significance Level", c(-5, -1), scales::log10_trans()),
    search = choice("Search Direction", c("general_to_specific", "specific_to_general")),
    order = choice("Class Order", c("rarity", "prevalence")),
    min_accuracy = number("Lowest Rule Accuracy", c(0.5, 0.95)),
    max_rules = number("Most Rules", c(1L, 50L)),
    m = number("Weight of the Prior", c(0, 3), scales::log10_trans())
  )
}

#' @exportS3Method generics::tunable
tunable.decision_rules <- function(x, ...) { # nolint: object_name_linter.
  arguments <- NextMethod()
  for (i in which(arguments$component_id == "engine")) {
    values <- c(x$engine, arguments$name[[i]])
    if (!is.null(decision_rules_parameter(values))) {
      arguments$call_info[[i]] <- list(
        pkg = "druid", fun = "decision_rules_parameter", values = values
      )
    }
  }
  arguments
}

parsnip_predictions <- function(predictions, object) {
  predictions[[1]]
}

parsnip_probabilities <- function(predictions, object) {
  set_names(predictions, object$fit$outcome$levels)
}
