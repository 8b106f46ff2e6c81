# Reads a learner's arguments as examples (see `read_examples()`) whose frame holds the predictors.
# `data`, `y` and `weights` are quosures. A learner that takes lazy tables gives their `fetch`.
read_training <- function(formula, data, x, y, weights, call, read = read_examples, fetch = NULL) {
  second <- eval_tidy(data)
  fetched <- NULL
  if (is_formula(formula) || is_formula(second)) {
    if (!is.null(x) || !quo_is_null(y)) {
      stop_druid("Give {.arg formula} and {.arg data}, or {.arg x} and {.arg y}.", "argument", call)
    }
    # In a pipe, the data frame comes first.
    given <- if (is_formula(formula)) list(formula, second) else list(second, formula)
    arg <- "data"
    if (!is.null(fetch) && is_lazy_table(given[[2]])) {
      fetched <- fetch(given[[1]], given[[2]], weights)
      weights <- fetched$weights
    }
    frame <- as_frame(fetched$frame %||% given[[2]], arg, call)
    roles <- formula_roles(given[[1]], frame, call)
  } else {
    arg <- "x"
    if (is.null(x %||% formula) || is.character(formula) && !is.matrix(formula)) {
      stop_argument(formula, "formula", "a formula such as class ~ .", call)
    }
    frame <- as_frame(x %||% formula, arg, call)
    roles <- if (quo_is_null(y)) {
      vector_roles(second, trailing_name(data), frame, call)
    } else {
      vector_roles(eval_tidy(y), trailing_name(y), frame, call)
    }
  }
  weight_values <- eval_tidy(weights, if (arg == "data") frame)
  predictors <- setdiff(roles$predictors, source_column(weights, weight_values, frame))
  if (length(predictors) == 0) {
    stop_druid("There are no predictors in {.arg {arg}} to make rules from.", "data", call)
  }
  examples <- read(frame[predictors], roles$y, roles$name, weight_values, arg, call)
  examples$drawn_from <- fetched$whole
  if (examples$are_frequencies && !is.object(weight_values)) {
    query_frequencies(examples)
  }
  data <- one_frame(examples$frame, arg, if (examples$are_frequencies) examples$weights)
  is_kept <- screen_columns(data, predictors, roles$named, "a formula", call)
  replace(examples, "frame", list(examples$frame[is_kept]))
}

# Survey weights are often whole too, and taken as frequencies they make noise look like evidence.
# In a table of large counts, some predictors' values would come with more than one class.
query_frequencies <- function(examples) {
  weights <- examples$weights
  if (length(weights) >= 100 && mean(weights) >= 5 && !vctrs::vec_duplicate_any(examples$frame)) {
    inform_druid(
      c(
        "Took {.arg weights} as frequencies, so these rows stand for {format_count(sum(weights))}.",
        i = "If they are survey or importance weights, use {.fn hardhat::importance_weights}."
      ),
      "frequencies"
    )
  }
}

# The name of the column that an argument such as `Freq` or `data$Freq` was taken from.
source_column <- function(argument, value, frame) {
  name <- trailing_name(argument)
  if (!is.null(name) && identical(frame[[name]], value)) name
}

trailing_name <- function(argument) {
  node <- quo_get_expr(argument)
  if (is_call(node, c("$", "[["), 2)) {
    node <- node[[3]]
  }
  if (is_symbol(node) || is_string(node)) as_string(node)
}

formula_roles <- function(formula, frame, call) {
  left <- f_lhs(formula)
  is_converted <- is_plain_call(left, c("factor", "as.factor"), 1)
  name <- formula_column(if (is_converted) left[[2]] else left, frame, call)
  others <- setdiff(names(frame), name)

  # A loop, since `stats::terms()` is slow on thousands of columns and recursion runs out of stack.
  terms <- list()
  node <- f_rhs(formula)
  while (is_plain_call(node, c("+", "-"), 2)) {
    terms[[length(terms) + 1]] <- list(node[[3]], function_name(node))
    node <- node[[2]]
  }
  terms <- c(list(list(node, "+")), rev(terms))
  spelt_out <- lapply(terms, function(term) if (is_symbol(term[[1]])) as.character(term[[1]]))
  predictors <- character()
  for (term in terms) {
    if (is.numeric(term[[1]])) next
    named <- if (is_symbol(term[[1]], ".")) others else formula_column(term[[1]], frame, call)
    predictors <- if (term[[2]] == "+") union(predictors, named) else setdiff(predictors, named)
  }
  y <- if (is_converted) as.factor(frame[[name]]) else frame[[name]]
  list(name = name, y = y, predictors = setdiff(predictors, name), named = unlist(spelt_out))
}

formula_column <- function(node, frame, call) {
  if (!is_symbol(node)) {
    stop_druid(
      c(
        "{.arg formula} must name columns, as {.code class ~ a + b} or {.code class ~ . - id} do.",
        i = if (!is.null(node)) "Put {.code {as_label(node)}} in a column of its own first."
      ),
      "formula", call
    )
  }
  name <- as.character(node)
  position <- match_text(name, names(frame))
  if (is.na(position)) {
    stop_druid(
      "{.arg formula} uses {.val {name}}, but {.arg data} has no such column.",
      "missing_column", call
    )
  }
  names(frame)[[position]]
}

# `y` is the classes, a one-column frame of them, or the name of their column.
vector_roles <- function(y, name, frame, call) {
  if (is_string(y, names(frame))) {
    y <- frame[y]
  }
  if (is.data.frame(y) && length(y) == 1) {
    name <- names(y)
    y <- y[[1]]
  }
  if (is.null(y) || is.data.frame(y) || length(y) != nrow(frame)) {
    stop_argument(y, "y", "one class for each row of `x`", call)
  }
  # A class that is still among the predictors would predict itself.
  copies <- names(frame)[vapply(frame, identical, NA, y)]
  name <- c(intersect(name, copies), copies, name, "class")[[1]]
  predictors <- setdiff(names(frame), intersect(name, copies))
  name <- make.unique(c(predictors, name))[[length(predictors) + 1]]
  list(name = name, y = y, predictors = predictors)
}
