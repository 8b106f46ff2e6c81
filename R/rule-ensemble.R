#' Learn a scorecard of weighted rules
#'
#' `rule_ensemble()` adds up a few weighted rules. It ranks rows about as well as a random forest,
#' gives calibrated probabilities, and can be read. Use it for a risk score, for a rare class, or
#' for a numeric outcome.
#'
#' A row's score is a starting value plus the weights of the rules that cover it. With two classes
#' the score is the log odds of the rarer one. With more, each rule adds to one class's score, and
#' the probabilities are the softmax of the scores. For a numeric outcome the score is the
#' prediction.
#'
#' Rules come from the search of [key_differences()], so their thresholds and sets of labels are
#' searched, and they can test whether a value is missing. Each is chosen by what it adds to the
#' likelihood once the others' weights have moved, less a price for the search that found it. When
#' all are chosen, each is revised in the light of the rest, and the weakest are dropped. A weight
#' is then shrunk by the part of it that luck could explain. The search stops when no rule pays, and
#' finds no rule at all unless one is significant. Nothing is random.
#'
#' @section Data:
#' Give `formula` and `data` (in either order), or `x` and `y`. The outcome is a factor, text or
#' logical, with up to 250 classes, or a number. Rows where it is missing are left out, with a
#' message. Rows with missing predictors are kept; a missing value satisfies no comparison.
#' Identifiers and `weights` are treated as by [ripper()].
#'
#' With a formula, `data` may be a lazy table from dbplyr or sparklyr, and `weights` one of its
#' columns. Past `getOption("druid.max_rows")` distinct rows, a million by default, the model is
#' fitted to a sample of about that size, and says so. See
#' `vignette("databases", package = "druid")`.
#'
#' @inheritParams ripper
#' @param data A data frame, or a lazy table.
#' @param x,y A data frame or matrix of predictors, and the outcome of each row or the name of its
#'   column in `x`.
#' @param max_rules The most rules. By default 20 for two classes or a number, and 10 for each class
#'   if there are more, up to 300. There are never more than 1,000.
#' @param max_length The most conditions in a rule. There are never more than 8.
#' @return A [rule classifier][druid_classifier] of class `druid_ensemble`. Its `rules` also have a
#'   `weight`, and it has the starting score of each class as `intercepts`.
#'   [predict()][predict.druid_ensemble] scores new rows.
#' @family learners
#' @examples
#' model <- rule_ensemble(Survived ~ ., as.data.frame(Titanic), weights = Freq)
#' model
#'
#' rule_ensemble(Ozone ~ ., airquality)
#' @export
rule_ensemble <- function(formula = NULL, data = NULL, ..., x = NULL, y = NULL, max_rules = NULL,
                          max_length = 3, weights = NULL, threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  call <- current_env()
  if (!is.null(max_rules)) {
    check_whole(max_rules, 0, allow_infinite = TRUE)
  }
  check_whole(max_length, 1, allow_infinite = TRUE)
  engine <- engine(threads)
  examples <- read_training(
    formula, enquo(data), x, enquo(y), enquo(weights), call, read = read_ensemble_examples,
    fetch = function(...) fetch_training_rows(..., engine, call)
  )
  with_memory_advice(advice = "Use fewer rows, columns or classes.", call = call, {
    fit_ensemble(examples, max_rules, max_length, engine, call)
  })
}

# As read_examples(). A numeric outcome is one class, with the numbers as `outcomes`.
read_ensemble_examples <- function(frame, y, name, weights, arg, call) {
  column <- as_number_column(read_column(y, name, arg, call))
  if (column$kind != "number") {
    return(read_examples(frame, y, name, weights, arg, call))
  }
  outcomes <- as.double(column$values)
  if (any(is.infinite(outcomes))) {
    stop_druid("The outcome, {.val {name}}, is infinite in some rows.", "outcome", call)
  }
  frame[[name]] <- outcomes
  examples <- read_examples(
    frame, factor(ifelse(is.na(outcomes), NA, name)), name, weights, arg, call
  )
  examples$outcomes <- examples$frame[[name]]
  examples$frame[[name]] <- NULL
  examples$outcome$kind <- "number"
  examples
}

fit_ensemble <- function(examples, max_rules, max_length, engine, call) {
  # The rarest class comes first, since the score of two classes is that of the first.
  classes <- present_classes("rarity", examples)
  most_classes <- 250
  if (length(classes) > most_classes) {
    stop_druid(
      "An ensemble can predict {most_classes} classes, but {.val {examples$outcome$name}}
       has {length(classes)}.",
      "outcome", call
    )
  }
  if (sum(examples$totals) >= 2^32) {
    stop_druid("{.arg weights} that count rows must add up to less than 2^32.", "argument", call)
  }
  data <- one_frame(examples$frame, examples$arg)
  data$parts[[1]]$population <- match(examples$classes, classes)
  data$parts[[1]]$frequencies <- if (examples$are_frequencies) examples$weights
  data$parts[[1]]$design <- new_design(
    examples$outcomes, if (!examples$are_frequencies) examples$weights
  )
  names <- names(examples$frame)
  is_used <- rep(TRUE, length(names))
  encoded <- encode_for_fit(
    data, list(names = names, in_bodies = is_used, in_heads = is_used), engine, call
  )

  usual_rules <- if (length(classes) > 2) min(10 * length(classes), 300) else 20
  most <- c(rules = 1000, length = 8)
  found <- if (length(classes) > 1 || !is.null(examples$outcomes)) {
    cpp_fit_ensemble(
      encoded, min(max_rules %||% usual_rules, most[["rules"]]), min(max_length, most[["length"]]),
      engine
    )
  } else {
    list(
      bodies = list(column = integer(), bounds = list(), item = integer(), length = integer()),
      output = integer(), weight = numeric(), intercepts = 0
    )
  }
  encoded$parts[[1]][c("population", "frequencies")] <- list(1L, NULL)
  new_ensemble(found, classes, c(encoded, found$bodies), examples, engine)
}

new_ensemble <- function(found, classes, compiled, examples, engine) {
  outcome <- examples$outcome
  is_number <- outcome$kind == "number"
  bodies <- rule_text(learned_rules(compiled$schemes, found$bodies))
  model <- new_classifier(
    bodies, classes[found$output], classes[[length(classes)]], "sum", outcome, "Rule ensemble"
  )
  model$rules$weight <- found$weight
  own <- c(found$intercepts, 0)[seq_along(classes)]
  # A class that no row had is taken to have had half of one.
  absent <- max(own) + log(0.5 / sum(examples$totals))
  model$intercepts <- set_names(
    replace(rep(absent, length(outcome$levels)), classes, own), outcome$levels
  )
  model$target <- if (length(classes) <= 2) outcome$levels[[classes[[1]]]]
  model <- count_training_rows(model, compiled, examples, engine)

  scores <- ensemble_scores(model, compiled, engine)
  weights <- examples$weights %||% rep(1, nrow(scores))
  if (is_number) {
    model$rules$head <- rep(name_text(outcome$name), nrow(model$rules))
    sums <- cpp_count_classes(
      compiled, examples$classes, 1L, weights * examples$outcomes, FALSE, engine
    )
    overall <- stats::weighted.mean(examples$outcomes, weights)
    model$means <- signif(c(utils::head(c(sums / model$counts), -1), overall), stable_digits)
    spread <- function(centre) sum(weights * (examples$outcomes - centre)^2) / sum(weights)
    error <- spread(c(scores))
    fit <- c(rmse = sqrt(error), r_squared = 1 - error / spread(overall))
  } else {
    truths <- softmax(scores)[cbind(seq_len(nrow(scores)), examples$classes)]
    fit <- c(log_loss = -stats::weighted.mean(log(truths), weights))
  }
  model$fit <- c(nobs = sum(weights), signif(fit, stable_digits))
  model$drawn_from <- examples$drawn_from
  class(model) <- c("druid_ensemble", class(model))
  model
}
