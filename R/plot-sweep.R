#' @export
plot.druid_sweep <- function(x, ...) {
  check_no_dots(...)
  draw_plot(sweep_plot(x, current_env()))
}

#' @exportS3Method ggplot2::autoplot
autoplot.druid_sweep <- function(object, ...) { # nolint: object_name_linter.
  check_no_dots(...)
  sweep_plot(object, current_env())
}

sweep_plot <- function(sweep, call) {
  check_installed("ggplot2", "to plot a sweep.", call = call)
  measures <- c(
    n_discriminating = "Discriminating\nrules", n_outstanding = "Outstanding\nrules",
    seconds_selecting = "Milliseconds\nto select"
  )
  needed <- c("min_support", "min_confidence", "min_power", "seconds_counting", names(measures))
  if (!all(needed %in% names(sweep)) || nrow(sweep) == 0) {
    stop_druid("{.arg x} must have rows, and the columns of {.fn druid_sweep}.", "sweep", call)
  }
  points <- data.frame(
    min_support = sweep$min_support,
    min_confidence = factor(signif(sweep$min_confidence, 6)),
    min_power = paste("min_power =", signif(sweep$min_power, 6)),
    measure = factor(rep(measures, each = nrow(sweep)), measures),
    value = c(sweep$n_discriminating, sweep$n_outstanding, 1000 * sweep$seconds_selecting)
  )
  n_lines <- nlevels(points$min_confidence)
  mapping <- ggplot2::aes(.data$min_support, .data$value, colour = .data$min_confidence)
  ggplot2::ggplot(points, mapping) +
    (if (length(unique(sweep$min_support)) > 1) ggplot2::geom_line()) +
    ggplot2::geom_point(ggplot2::aes(shape = .data$min_confidence), size = 2) +
    ggplot2::facet_grid(measure ~ min_power, scales = "free_y", switch = "y") +
    ggplot2::scale_y_continuous(trans = "log1p", breaks = count_breaks, labels = format_count) +
    ggplot2::expand_limits(y = 0:1) +
    ggplot2::scale_colour_viridis_d(end = 0.8) +
    ggplot2::scale_shape_manual(values = rep_len(c(16, 17, 15, 3, 4, 8), n_lines)) +
    ggplot2::labs(
      title = "Rules by threshold", y = NULL,
      caption = sprintf(
        "Logarithmic scales. Counting, once for all, took %.2g s.", sweep$seconds_counting[[1]]
      )
    ) +
    plot_theme(strip.placement = "outside", panel.spacing = ggplot2::unit(1, "lines"))
}

count_breaks <- function(limits) {
  top <- floor(log10(max(limits, 1)))
  c(0, 10^seq(top, min(top, 1), by = -ceiling(max(top, 1) / 4)), if (top < 2) 3)
}
