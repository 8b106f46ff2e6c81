#' Plot a rule classifier
#'
#' Draws a bar for each rule, in order, split by the classes of its training rows, whose number
#' stands beside it. A bar of one colour is a rule that makes no error. Of more than 12 classes, the
#' 11 that matter most to these rules have a colour, and the others are grey. It needs ggplot2.
#'
#' @param x,object A [rule classifier][druid_classifier].
#' @param ... Must be empty.
#' @param n The number of rules to draw. The default rule is always drawn too.
#' @return `autoplot()` returns a ggplot. `plot()` draws it, and returns it invisibly.
#' @examplesIf rlang::is_installed("ggplot2")
#' plot(cn2(Species ~ ., iris))
#' @export
plot.druid_classifier <- function(x, ..., n = 10) {
  check_no_dots(...)
  draw_plot(classifier_plot(x, n, current_env()))
}

#' @rdname plot.druid_classifier
#' @exportS3Method ggplot2::autoplot
autoplot.druid_classifier <- function(object, ..., n = 10) { # nolint: object_name_linter.
  check_no_dots(...)
  classifier_plot(object, n, current_env())
}

classifier_plot <- function(model, n, call) {
  check_installed("ggplot2", "to plot a classifier.", call = call)
  check_whole(n, 0, allow_infinite = TRUE, call = call)
  rules <- first_rules(model, n)
  rules$label <- rule_axis(rules$rule, rules$sentence, function(text) wrap_within(text, 70, 3))
  shares <- plotted_shares(model, rules)
  is_drawn <- shares > 0
  cells <- data.frame(
    label = rules$label[row(shares)[is_drawn]],
    class = factor(col(shares)[is_drawn], seq_len(ncol(shares)), colnames(shares)),
    share = shares[is_drawn]
  )
  verb <- if (model$conflict == "first") "decides" else "covers"
  ggplot2::ggplot(cells, ggplot2::aes(y = .data$label)) +
    ggplot2::geom_col(
      ggplot2::aes(.data$share, fill = .data$class),
      position = ggplot2::position_stack(reverse = TRUE), width = 0.7, orientation = "y"
    ) +
    ggplot2::geom_text(
      ggplot2::aes(1.03, label = format_count(.data$cases)), rules, hjust = 0, size = 3
    ) +
    ggplot2::scale_x_continuous(
      breaks = 0:2 / 2, labels = format_share, expand = ggplot2::expansion(add = c(0.02, 0.25))
    ) +
    ggplot2::coord_cartesian(clip = "off") +
    ggplot2::scale_y_discrete(limits = levels(rules$label)) +
    ggplot2::scale_fill_manual(values = attr(shares, "colours")) +
    classifier_titles(model, paste("The training rows that each rule", verb), n) +
    ggplot2::labs(x = NULL, y = NULL, fill = "True class") +
    plot_theme(axis.text.y = rule_axis_text(), panel.grid.major = ggplot2::element_blank()) +
    ggplot2::theme(legend.position = "right")
}

classifier_titles <- function(model, subtitle, n_drawn) {
  if (n_drawn < nrow(model$rules)) {
    subtitle <- sprintf("%s (first %d rules of %d)", subtitle, n_drawn, nrow(model$rules))
  }
  ggplot2::labs(
    title = paste(model$method, "for", model$outcome$name), subtitle = wrap_text(subtitle, 80)
  )
}

# Each rule's share of the classes that get a colour, and then of all the others together. Hundreds
# of colours could not be told apart, and their legend takes seconds to draw.
plotted_shares <- function(model, rules, most_colours = 12) {
  shares <- model$counts[rules$rule, , drop = FALSE] / pmax(rules$cases, .Machine$double.xmin)
  present <- which(colSums(shares) > 0)
  is_lumped <- length(present) > most_colours
  ranked <- intersect(c(as.integer(rules$class), order(-colSums(shares))), present)
  named <- sort(utils::head(ranked, most_colours - is_lumped))
  colours <- scales::viridis_pal(begin = 0.15, end = 0.9)(length(named))
  others <- if (is_lumped) cbind(rowSums(shares[, -named, drop = FALSE]))
  n_others <- length(present) - length(named)
  names <- c(model$outcome$levels[named], if (is_lumped) paste(n_others, "others"))
  shares <- cbind(shares[, named, drop = FALSE], others)
  colnames(shares) <- make.unique(names)
  structure(shares, colours = c(colours, "grey80"))
}
