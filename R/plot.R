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

# Numbered sentences as the levels of an axis, with the first at the top. More than `most_lines`
# would run into the next label, so a long one loses the end of its body, and never its head.
rule_axis <- function(numbers, sentences, width, most_lines, suffixes = "", wrap = wrap_rule) {
  labels <- vapply(paste0(numbers, ". ", sentences), function(sentence) {
    lines <- wrap(sentence, width)
    if (length(lines) > most_lines) {
      has_head <- grepl(" then ", sentence, fixed = TRUE)
      ending <- if (has_head) sub(".* then ", "then ", sentence) else trimws(lines[[length(lines)]])
      lines <- c(lines[seq_len(most_lines - 1)], paste("  ...", ending))
    }
    paste(cli::ansi_strtrim(lines, width + 6), collapse = "\n")
  }, "", USE.NAMES = FALSE)
  labels <- paste0(labels, suffixes)
  factor(labels, rev(labels))
}

# Points with their intervals, side by side for each `group`.
interval_layer <- function() {
  ggplot2::geom_pointrange(
    ggplot2::aes(xmin = .data$lower, xmax = .data$upper, colour = .data$group, shape = .data$group),
    position = ggplot2::position_dodge(0.5), size = 0.4, na.rm = TRUE, orientation = "y"
  )
}

group_scales <- function(names, colours = population_colours) {
  fits_one_line <- sum(nchar(names)) <= 45
  guide <- ggplot2::guide_legend(ncol = ceiling(length(names) / if (fits_one_line) 1 else 3))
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
