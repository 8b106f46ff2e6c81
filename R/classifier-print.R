#' Print or summarise a rule classifier
#'
#' `print()` shows the first rules in plain words and the default rule, each with its training rows
#' and its accuracy on them. `summary()` shows how the classifier does on each class of the training
#' rows, and which columns it uses.
#'
#' @param x,object A [rule classifier][druid_classifier].
#' @param ... Not used.
#' @inheritParams print.druid_rules
#' @return `print()` returns `x`, invisibly. `summary()` returns a list of:
#' * `overview`: the result of [glance()][glance.druid_classifier].
#' * `classes`: a tibble of each class's number of `rules`, and its training `rows`, `recall` and
#'   `precision`.
#' * `columns`: a tibble of each column that is used, and the number of `rules` that use it.
#' * `confusion`: the training rows by true and predicted class.
#' @examples
#' model <- one_r(Species ~ ., iris)
#' model
#' summary(model)
#' @export
print.druid_classifier <- function(x, ..., n = 20, width = getOption("width")) {
  check_whole(n, 0, allow_infinite = TRUE)
  check_whole(width, 1, allow_infinite = TRUE)
  check_classifier(x)
  shown <- first_rules(x, n)
  figures <- list(
    titled_column("rows", format_count(shown$cases)),
    titled_column("accuracy", format_share(shown$accuracy))
  )
  writeLines(c(
    comment_lines(classifier_header(x), width),
    sentence_lines(shown$sentence, figures, width, shown$rule),
    comment_lines(classifier_footer(x, n), width)
  ))
  invisible(x)
}

# The first `n` rows of `tidy()` and its default rule, each with a `sentence` in plain words.
first_rules <- function(model, n) {
  rules <- tidy(model)
  rules <- rules[rules$rule <= n | rules$default, ]
  words <- readable_parts(rules, model$value_labels)
  opening <- ifelse(nzchar(words$body), paste("if", words$body, "then"), "always")
  opening[rules$default] <- if (nrow(model$rules) > 0) "otherwise" else "always"
  rules$sentence <- paste(opening, words$head)
  rules
}

classifier_header <- function(model) {
  if (model$conflict == "sum") {
    return(ensemble_header(model))
  }
  conflict <- switch(model$conflict,
    first = "The first rule that covers a row decides it",
    majority = "The rules that cover a row vote",
    accuracy = "The rules that cover a row vote, weighted by accuracy",
    laplace = "The rules that cover a row vote, weighted by Laplace accuracy",
    counts = "The rules that cover a row vote with their class counts"
  )
  c(
    sprintf(
      "%s: %s and a default for %s. %s.", model$method, count_of(nrow(model$rules), "rule"),
      plain_text(model$outcome$name), conflict
    ),
    if (!is.null(model$confusion)) describe_fit(model)
  )
}

describe_fit <- function(model) {
  rows <- count_of(round(model$fit[["nobs"]] %||% sum(model$confusion)), "training row")
  if (!is.null(model$drawn_from)) {
    rows <- paste0(rows, ", a sample of the table's ", format_count(model$drawn_from))
  }
  if (model$outcome$kind != "number") {
    return(sprintf("Right on %s of its %s.", format_share(training_accuracy(model)), rows))
  }
  explained <- max(model$fit[["r_squared"]], 0, na.rm = TRUE)
  sprintf("It explains %s of the variance in its %s.", format_share(explained), rows)
}

classifier_footer <- function(model, n_shown) {
  n_hidden <- nrow(model$rules) - n_shown
  if (n_hidden > 0) {
    paste0(count_of(n_hidden, "more rule"), ". `print(n = )` shows more, `tidy()` all as a table.")
  }
}

#' @rdname print.druid_classifier
#' @export
summary.druid_classifier <- function(object, ...) {
  check_classifier(object)
  bodies <- parse_rules(object$rules$body)
  levels <- object$outcome$levels
  confusion <- object$confusion %||% matrix(NA_real_, length(levels), length(levels))
  share_right <- function(totals) unname(diag(confusion) / replace(totals, totals == 0, NA))
  used <- vctrs::vec_count(split_conditions(bodies)$column, sort = "location")
  result <- list(
    overview = classifier_overview(object, bodies),
    classes = tibble::tibble(
      class = levels,
      rules = tabulate(match(object$rules$class, levels), length(levels)),
      rows = unname(rowSums(confusion)),
      recall = share_right(rowSums(confusion)),
      precision = share_right(colSums(confusion))
    ),
    columns = tibble::tibble(column = used$key, rules = used$count)[order(-used$count), ],
    confusion = object$confusion
  )
  structure(result, header = classifier_header(object), class = "druid_classifier_summary")
}

#' @export
print.druid_classifier_summary <- function(x, ..., width = getOption("width")) {
  columns <- sprintf("%s (%d)", plain_text(x$columns$column), x$columns$rules)
  usage <- if (length(columns) > 0) paste0("Rules by column: ", toString(columns), ".")
  writeLines(c(
    comment_lines(attr(x, "header"), width),
    if (nrow(x$classes) > 0) {
      paste(
        titled_column("class", plain_text(x$classes$class), "left"),
        titled_column("rules", x$classes$rules),
        titled_column("rows", format_count(x$classes$rows)),
        titled_column("recall", format_share(x$classes$recall)),
        titled_column("precision", format_share(x$classes$precision))
      )
    },
    comment_lines(usage, width)
  ))
  most_classes_shown <- 10
  if (NROW(x$confusion) %in% 2:most_classes_shown) {
    print(x$confusion)
  }
  invisible(x)
}
