# What the plots share.

# Okabe and Ito's, without the yellow and the black.
plot_colours <- c(
  blue = "#0072B2", red = "#D55E00", green = "#009E73", purple = "#CC79A7", orange = "#E69F00",
  sky = "#56B4E9", grey = "#999999"
)

population_colours <- unname(plot_colours[names(plot_colours) != "grey"])

longest_plot_label <- 40

plot_theme <- function(...) {
  ggplot2::theme_minimal() +
    ggplot2::theme(
      legend.position = "bottom",
      panel.grid.minor = ggplot2::element_blank(),
      plot.title.position = "plot",
      plot.caption.position = "plot",
      # Room for the last figure on the axis.
      plot.margin = ggplot2::margin(5.5, 12, 5.5, 5.5),
      ...
    )
}

# For an axis of rules.
rule_axis_text <- function(size = 8) {
  ggplot2::element_text(hjust = 0, size = size, colour = "grey10", lineheight = 0.85)
}

# grid and ggplot2 fail when a negative `scipen` makes as.character(1) "1e+00".
draw_plot <- function(plot) {
  local_options(scipen = max(getOption("scipen"), 0))
  invisible(print(plot))
}

note_plot <- function(sentences) {
  ggplot2::ggplot() + ggplot2::theme_void() + ggplot2::annotate(
    "text", 0, 0, label = wrap_text(sentences, 60)
  )
}

wrap_text <- function(text, width) {
  paste(strwrap(text, width), collapse = "\n")
}

# Numbered sentences as the levels of an axis, with the first at the top. `wrap` gives the lines of
# one.
rule_axis <- function(numbers, sentences, wrap, suffixes = "") {
  labels <- vapply(paste0(numbers, ". ", sentences), function(sentence) {
    paste(wrap(sentence), collapse = "\n")
  }, "", USE.NAMES = FALSE)
  labels <- paste0(labels, suffixes)
  factor(labels, rev(labels))
}

# More lines would run into the next label, so a long rule loses its middle, and keeps its head.
wrap_within <- function(sentence, width, most_lines) {
  lines <- wrap_rule(sentence, width)
  if (length(lines) > most_lines) {
    has_head <- grepl(" then ", sentence, fixed = TRUE)
    ending <- if (has_head) sub(".* then ", "then ", sentence) else trimws(lines[[length(lines)]])
    lines <- c(lines[seq_len(most_lines - 1)], paste("  ...", ending))
  }
  as.character(cli::ansi_strtrim(lines, width + 6))
}

# Points with their intervals, side by side for each `group`.
interval_layer <- function(n_groups = 2) {
  ggplot2::geom_pointrange(
    ggplot2::aes(xmin = .data$lower, xmax = .data$upper, colour = .data$group, shape = .data$group),
    position = ggplot2::position_dodge(if (n_groups > 3) 0.75 else 0.5),
    size = 0.4, na.rm = TRUE, orientation = "y"
  )
}

legend_guide <- function(names) {
  n_across <- if (sum(nchar(names)) <= 45) length(names) else max(40 %/% max(nchar(names)), 1)
  ggplot2::guide_legend(ncol = n_across, byrow = TRUE)
}

group_scales <- function(names, colours = population_colours) {
  guide <- legend_guide(names)
  list(
    ggplot2::scale_colour_manual(
      values = set_names(colours[seq_along(names)], names), breaks = names, guide = guide
    ),
    ggplot2::scale_shape_manual(
      values = set_names(c(16, 17, 15, 18, 1, 2)[seq_along(names)], names), breaks = names,
      guide = guide
    )
  )
}
