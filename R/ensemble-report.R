#' Read a rule ensemble
#'
#' `print()` shows the scorecard: each rule with its weight, its training rows, and how often they
#' are in its class, or their mean. `plot()` draws the weights. `tidy()` and `glance()` give
#' tibbles, and `summary()` works as for [any classifier][print.druid_classifier].
#'
#' @param x,object A result of [rule_ensemble()].
#' @param ... Must be empty, but is ignored by `print()`.
#' @param n The most rules to show. Those that move the scores most come first.
#' @param width The width of the output, in characters.
#' @return `tidy()` has a row for each rule, and then one for each starting score, whose body is
#'   `TRUE`:
#' * `rule`, `body` and `head`; and the `class` whose score it adds to.
#' * `weight`, which is added to the log odds, or to the prediction.
#' * `cases`, its training rows; and `hits` and `accuracy`, those in its class, or else their
#'   `mean`.
#' * `default`: whether it is a starting score; and `conflict`, which is `"sum"`.
#'
#' `glance()` has `method`, `rules`, `conditions` and `nobs`; then `classes`, `accuracy` and
#' `log_loss`, or `rmse` and `r_squared`. These are on the training rows, so they are optimistic.
#' @examples
#' model <- rule_ensemble(Survived ~ ., as.data.frame(Titanic), weights = Freq)
#' tidy(model)
#' glance(model)
#' if (rlang::is_installed("ggplot2")) plot(model)
#' @export
tidy.druid_ensemble <- function(x, ...) {
  check_no_dots(...)
  check_classifier(x)
  n <- nrow(x$rules)
  starts <- match(x$target %||% x$outcome$levels, x$outcome$levels)
  classes <- c(match(x$rules$class, x$outcome$levels), starts)
  is_number <- x$outcome$kind == "number"
  totals <- if (is_number) x$fit[["nobs"]] else rowSums(x$confusion)
  counts <- rbind(
    x$counts[seq_len(n), , drop = FALSE],
    matrix(totals, length(starts), length(totals), byrow = TRUE)
  )
  coverage <- lapply(rule_coverage(counts, classes), unname)
  as_tibble(c(
    list(rule = seq_along(classes), body = c(x$rules$body, rep("TRUE", length(starts)))),
    if (is_number) {
      list(head = name_text(x$outcome$name))
    } else {
      list(head = head_text(x$outcome, classes), class = class_factor(classes, x$outcome))
    },
    list(weight = c(x$rules$weight, unname(x$intercepts[starts]))),
    if (is_number) list(cases = coverage$cases, mean = x$means) else coverage,
    list(default = seq_along(classes) > n, conflict = x$conflict)
  ))
}

#' @rdname tidy.druid_ensemble
#' @export
glance.druid_ensemble <- function(x, ...) {
  check_no_dots(...)
  check_classifier(x)
  as_tibble(c(
    list(
      method = x$method, rules = nrow(x$rules), conditions = sum(parse_rules(x$rules$body)$length)
    ),
    as.list(x$fit[1]),
    if (!is.null(x$confusion)) {
      list(classes = length(x$outcome$levels), accuracy = training_accuracy(x))
    },
    as.list(x$fit[-1])
  ))
}

# What a score is a score of.
score_words <- function(model) {
  name <- plain_text(model$outcome$name)
  if (model$outcome$kind == "number") {
    paste("the predicted", name)
  } else if (!is.null(model$target)) {
    sprintf("the log odds that %s = %s", name, plain_text(model$target))
  } else {
    "each class's score"
  }
}

ensemble_header <- function(model) {
  c(
    sprintf(
      "%s: %s for %s.", model$method, count_of(nrow(model$rules), "rule"),
      plain_text(model$outcome$name)
    ),
    if (nrow(model$rules) == 0) {
      "Every row gets the same prediction."
    } else {
      paste0(
        "Add the points of every rule that holds to the start, for ", score_words(model),
        if (is.null(model$target)) ", and the highest is the likeliest." else "."
      )
    },
    describe_fit(model)
  )
}

# The first `n` rules of tidy(), and with `starts` the starting scores too, each with a `sentence`.
scorecard <- function(model, n, starts) {
  rules <- tidy(model)
  rules <- rules[ifelse(rules$default, starts, rules$rule <= n), ]
  rules$sentence <- replace(
    readable_rules(parse_rules(rules$body), model$value_labels), rules$default, "start"
  )
  if (is.null(model$target)) {
    rules$sentence <- sprintf("%s: %s", plain_text(as.character(rules$class)), rules$sentence)
  }
  rules
}

format_points <- function(weights) {
  largest <- if (any(weights != 0)) max(abs(weights)) else 1
  decimals <- min(2 - floor(log10(largest)), 8)
  format_fixed(weights, decimals - (decimals == 3), "+")
}

#' @rdname tidy.druid_ensemble
#' @export
print.druid_ensemble <- function(x, ..., n = 20, width = getOption("width")) {
  check_whole(n, 0, allow_infinite = TRUE)
  check_whole(width, 1, allow_infinite = TRUE)
  check_classifier(x)
  shown <- scorecard(x, n, starts = !is.null(x$target) || n >= nrow(x$rules))
  shown <- shown[order(!shown$default), ]
  figures <- c(
    list(points = format_points(shown$weight), rows = format_count(shown$cases)),
    if (x$outcome$kind == "number") {
      list(mean = format_figure(shown$mean))
    } else {
      set_names(list(format_share(shown$accuracy)), plain_text(x$target %||% "in class"))
    }
  )
  writeLines(c(
    comment_lines(ensemble_header(x), width),
    sentence_lines(
      shown$sentence, titled_columns(figures), width, replace(shown$rule, shown$default, "")
    ),
    comment_lines(classifier_footer(x, n), width)
  ))
  invisible(x)
}

#' @export
summary.druid_ensemble <- function(object, ...) {
  result <- NextMethod()
  result$overview <- glance(object)
  if (object$outcome$kind == "number") result$classes <- result$classes[0, ]
  result
}

#' @rdname tidy.druid_ensemble
#' @export
plot.druid_ensemble <- function(x, ..., n = 20) {
  check_no_dots(...)
  draw_plot(ensemble_plot(x, n, current_env()))
}

#' @rdname tidy.druid_ensemble
#' @exportS3Method ggplot2::autoplot
autoplot.druid_ensemble <- function(object, ..., n = 20) { # nolint: object_name_linter.
  check_no_dots(...)
  ensemble_plot(object, n, current_env())
}

ensemble_plot <- function(model, n, call) {
  check_installed("ggplot2", "to plot an ensemble.", call = call)
  check_whole(n, 1, allow_infinite = TRUE, call = call)
  rules <- scorecard(model, n, starts = FALSE)
  if (nrow(rules) == 0) {
    return(note_plot(ensemble_header(model)))
  }
  rules$label <- rule_axis(rules$rule, rules$sentence, function(text) wrap_within(text, 70, 2))
  ggplot2::ggplot(rules, ggplot2::aes(.data$weight, .data$label)) +
    ggplot2::geom_col(
      ggplot2::aes(fill = .data$weight > 0), width = 0.7, show.legend = FALSE, orientation = "y"
    ) +
    ggplot2::geom_vline(xintercept = 0, colour = "grey40") +
    ggplot2::scale_fill_manual(values = set_names(population_colours[1:2], c(FALSE, TRUE))) +
    classifier_titles(model, paste("What each rule adds to", score_words(model)), n) +
    ggplot2::labs(x = "Points", y = NULL) +
    plot_theme(axis.text.y = rule_axis_text(), panel.grid.major.y = ggplot2::element_blank())
}
