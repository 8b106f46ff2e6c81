#' @export
plot.druid_explanation <- function(x, ...) {
  check_no_dots(...)
  draw_plot(explanation_plot(x, current_env()))
}

#' @exportS3Method ggplot2::autoplot
autoplot.druid_explanation <- function(object, ...) { # nolint: object_name_linter.
  check_no_dots(...)
  explanation_plot(object, current_env())
}

# Each rule has a line of its own, with its text beside it, so labels never collide. The arcs bow
# out to the left.
explanation_plot <- function(x, call) {
  check_installed("ggplot2", "to plot an explanation.", call = call)
  nodes <- x$nodes
  nodes$number <- seq_len(nrow(nodes))
  nodes$face <- ifelse(nodes$number == 1, "bold", "plain")
  nodes$y <- -order(order(nodes$length, -nodes$power))
  words <- readable_parts(nodes, x$record$value_labels, longest_plot_label)
  nodes$label <- node_labels(nodes, words$body)
  verdicts <- c("outstanding", "blocked", "removed", "not discriminating", "not searched")
  fills <- set_names(c(plot_colours[c("orange", "sky")], "grey85", "white", "white"), verdicts)
  ggplot2::ggplot(nodes, ggplot2::aes(0, .data$y)) +
    arc_layers(x$arcs, nodes$y) +
    ggplot2::geom_point(ggplot2::aes(fill = .data$verdict), shape = 21, size = 7) +
    ggplot2::geom_text(ggplot2::aes(label = .data$number), size = 3) +
    ggplot2::geom_text(
      ggplot2::aes(0.15, label = .data$label, fontface = .data$face),
      hjust = 0, size = 2.9, lineheight = 0.95
    ) +
    ggplot2::scale_fill_manual(values = fills, guide = "none") +
    ggplot2::coord_cartesian(c(-1, 2.8), range(nodes$y) + c(-0.3, 0.3), clip = "off") +
    ggplot2::labs(
      title = paste("Rule 1 is", x$verdict),
      subtitle = paste("Rules with the head", words$head[[1]]),
      caption = sprintf(
        "%d of %s. Arrows point from the preferred rule.\nShares with the head: %s.",
        nrow(nodes) - 1, count_of(x$n_related, "related rule"),
        paste(population_legend(x$record), collapse = " against ")
      ),
      x = NULL, y = NULL, colour = NULL
    ) +
    plot_theme(axis.text = ggplot2::element_blank(), panel.grid.major = ggplot2::element_blank())
}

node_labels <- function(nodes, body) {
  body <- vapply(replace(body, !nzchar(body), "(empty body)"), function(text) {
    lines <- wrap_rule(text, 68)
    lines <- c(lines[[1]], if (length(lines) > 1) paste(lines[-1], collapse = ""))
    paste(cli::ansi_strtrim(lines, 70), collapse = "\n")
  }, "")
  sprintf(
    "%s\n%s against %s, power %.3f: %s", body, format_share(nodes$confidence1),
    format_share(nodes$confidence2), nodes$power, nodes$verdict
  )
}

arc_layers <- function(arcs, y) {
  if (nrow(arcs) == 0) {
    return(NULL)
  }
  kinds <- c("Shorter rule preferred", "Longer rule preferred")
  paths <- vctrs::vec_expand_grid(arc = seq_len(nrow(arcs)), along = seq(0, 1, length.out = 41))
  from <- y[arcs$from[paths$arc]]
  to <- y[arcs$to[paths$arc]]
  bow <- (abs(to - from) / length(y))^0.8
  # Arcs leave level with a node and arrive from above or below it, so their heads stay apart.
  paths$x <- -0.09 - bow * sin(pi * paths$along)
  paths$y <- from + (to - from - 0.1 * sign(to - from)) * paths$along
  paths$kind <- kinds[1 + arcs$prefers_longer[paths$arc]]
  list(
    ggplot2::geom_path(
      ggplot2::aes(.data$x, .data$y, group = .data$arc, colour = .data$kind), paths,
      arrow = ggplot2::arrow(20, ggplot2::unit(2, "mm"), type = "closed")
    ),
    ggplot2::scale_colour_manual(values = set_names(plot_colours[c("grey", "red")], kinds))
  )
}
