#' Plot key differences
#'
#' By default, each finding's share in each population, with intervals that are widened for the
#' search. With an outcome, the adjusted gap in each segment and elsewhere. With `finding`, that one
#' up close: the whole distribution of its head's column in each population, inside its body and
#' outside.
#'
#' Of more than six populations, those that stand out are named, and the rest are grey or pooled.
#'
#' @param x,object A result of [key_differences()], or some of its rows.
#' @param finding The number of a finding, as it is printed.
#' @param ... Must be empty.
#' @return `autoplot()` returns a ggplot. `plot()` draws it, and returns it invisibly.
#' @examplesIf rlang::is_installed("ggplot2")
#' found <- key_differences(as.data.frame(Titanic), by = Survived, counts = Freq)
#' plot(found)
#' plot(found, finding = 2)
#' @export
plot.druid_differences <- function(x, finding = NULL, ...) {
  check_no_dots(...)
  draw_plot(differences_plot(x, finding, current_env()))
}

#' @rdname plot.druid_differences
#' @exportS3Method ggplot2::autoplot
autoplot.druid_differences <- function(object, finding = NULL, ...) { # nolint: object_name_linter.
  check_no_dots(...)
  differences_plot(object, finding, current_env())
}

differences_plot <- function(x, finding, call) {
  check_installed("ggplot2", "to plot differences.", call = call)
  check_differences(x, "x", call)
  record <- record_of(x)
  numbers <- finding_numbers(x)
  if (!is.null(finding)) {
    if (!is_number(finding) || !finding %in% numbers) {
      stop_argument(finding, "finding", "the number of one of the findings", call)
    }
    return(close_up_plot(x[match(finding, numbers), ], record$details[[finding]], record))
  }
  if (nrow(x) == 0) {
    return(note_plot(page_of(x)$header))
  }
  labels <- finding_axis(x, record)
  draw <- if (is.null(record$outcome)) shares_plot else effects_plot
  draw(record$details[numbers], labels, record) + plot_theme(axis.text.y = rule_axis_text(9))
}

# A title that would run into the next has its names cut short, and then loses lines.
finding_axis <- function(x, record, width = 48, most_lines = 4) {
  fits <- function(title) length(wrap_clauses(title, width)) <= most_lines
  titles <- finding_titles(x, record, longest = 80)
  is_long <- !vapply(paste0(finding_numbers(x), ". ", titles), fits, NA)
  titles[is_long] <- finding_titles(x, record, longest = 30)[is_long]
  clip <- function(clause, width) wrap_within(clause, width, most_lines / 2)
  rule_axis(finding_numbers(x), titles, function(title) {
    wrap_clauses(title, width, if (fits(title)) wrap_rule else clip)
  })
}

legend_names <- function(record) {
  population_legend(labelled_record(record))
}

shares_plot <- function(details, labels, record) {
  names <- legend_names(record)
  points <- vctrs::vec_rbind(!!!lapply(seq_along(details), function(i) {
    value <- details[[i]]$inside[, "value"]
    out <- utils::head(standing_out(details[[i]], record), 3)
    data.frame(
      finding = labels[i], group = factor(names, rev(names)), value,
      share_intervals(details[[i]], record)[c("lower", "upper")],
      name = short_labels(short_population_labels(record), 16),
      is_named = seq_along(names) %in% if (length(out) > 0) out else compared_ends(value)
    )
  }))
  layers <- if (length(names) <= length(population_colours)) {
    c(interval_layer(length(names)), group_scales(names))
  } else {
    named <- points[points$is_named, ]
    list(
      ggplot2::geom_point(colour = "grey60", alpha = 0.6, na.rm = TRUE),
      ggplot2::geom_pointrange(
        ggplot2::aes(xmin = .data$lower, xmax = .data$upper), named,
        colour = population_colours[[2]], size = 0.4
      ),
      ggplot2::geom_text(
        ggplot2::aes(label = paste("", .data$name, "")), named,
        vjust = -0.9, size = 2.8, check_overlap = TRUE
      ),
      # A name over 100% reaches past the panel.
      ggplot2::expand_limits(x = 1.08 * max(named$value, 0, na.rm = TRUE)),
      ggplot2::coord_cartesian(clip = "off")
    )
  }
  ggplot2::ggplot(points, ggplot2::aes(.data$value, .data$finding)) +
    layers +
    ggplot2::scale_x_continuous(limits = c(0, NA), labels = format_percent) +
    ggplot2::labs(
      title = "Key differences", subtitle = wrap_text(describe_populations(record), 80),
      caption = "Lines are 95% intervals, widened for the search.", x = "Share of rows", y = NULL,
      colour = NULL, shape = NULL
    )
}

effects_plot <- function(details, labels, record) {
  kinds <- c(adjusted = "These rows", elsewhere = "All other rows", raw = "Before adjustment")
  points <- vctrs::vec_rbind(!!!lapply(seq_along(details), function(i) {
    is_adjusted <- length(columns_with(record, "adjusted for")) > 0
    shown <- c("adjusted", if (details[[i]]$length > 0) "elsewhere" else if (is_adjusted) "raw")
    intervals <- lapply(shown, function(which) {
      data.frame(effect_interval(details[[i]], which, record))
    })
    data.frame(
      finding = labels[i], group = factor(unname(kinds[shown]), rev(kinds)),
      vctrs::vec_rbind(!!!intervals)
    )
  }))
  points[!is.finite(points$lower + points$upper), c("effect", "lower", "upper")] <- NA
  names <- short_labels(short_population_labels(record), 20)
  used <- kinds %in% points$group
  ggplot2::ggplot(points, ggplot2::aes(.data$effect, .data$finding)) +
    ggplot2::geom_vline(
      xintercept = as.double(is_ratio(record)), colour = "grey50", linetype = "dashed"
    ) +
    interval_layer() +
    group_scales(unname(kinds[used]), c(population_colours[2:1], "grey55")[used]) +
    ggplot2::scale_x_continuous(
      trans = if (is_ratio(record)) "log10" else "identity", labels = format_figure
    ) +
    ggplot2::labs(
      title = wrap_text(outcome_words(record), 60),
      subtitle = wrap_text(describe_populations(record), 80),
      caption = wrap_text(
        paste(
          describe_adjustment(record)[[1]],
          if (length(details) > 1) "Segments' intervals are widened for the search."
        ),
        100
      ),
      x = sprintf("The %s: right of the line, higher in %s", effect_name(record), names[[1]]),
      y = NULL, colour = NULL, shape = NULL
    )
}

close_up_plot <- function(row, finding, record) {
  names <- legend_names(record)
  pools <- seq_along(names)
  if (length(names) > length(population_colours)) {
    out <- utils::head(standing_out(finding, record), 3)
    out <- if (length(out) > 0) out else compared_ends(finding$inside[, "value"])
    pools <- match(pools, out, nomatch = length(out) + 1L)
    names <- c(names[out], sprintf("The other %d", length(names) - length(out)))
  }
  column <- if (has_shares(record)) parse_rules(row$head)$terms$column[[1]] else record$outcome$name
  bins <- bin_words(finding$bins, record)
  body <- rule_words(row$body, record, longest = 40)
  panels <- if (nzchar(body)) {
    c(wrap_text(paste("Where", body), 40), "In other rows")
  } else {
    "All rows"
  }
  bars <- vctrs::vec_rbind(!!!Map(function(panel, masses) {
    pooled <- rowsum(t(masses), pools)
    data.frame(
      panel = factor(panel, panels), bin = factor(bins, bins)[col(pooled)],
      group = factor(names, names)[row(pooled)],
      share = c(pooled / rowSums(pooled))
    )
  }, unname(panels), unname(finding[c("bins_inside", "bins_outside")][seq_along(panels)])))
  bars$bin <- factor(bars$bin, rev(bins))
  ggplot2::ggplot(bars, ggplot2::aes(.data$share, .data$bin, fill = .data$group)) +
    ggplot2::geom_col(
      position = ggplot2::position_dodge2(reverse = TRUE, padding = 0), width = 0.75, na.rm = TRUE,
      orientation = "y"
    ) +
    (if (length(panels) > 1) ggplot2::facet_wrap("panel")) +
    ggplot2::scale_x_continuous(labels = format_percent) +
    ggplot2::scale_fill_manual(values = population_colours, guide = legend_guide(names)) +
    ggplot2::labs(
      title = wrap_text(
        paste0(finding_numbers(row), ". ", finding_titles(row, record, longest = 60)), 70
      ),
      subtitle = wrap_text(paste("Rows by", column_words(column, record)), 80),
      caption = describe_sample(sampled_record(record)),
      x = "Share of each population's rows", y = NULL, fill = NULL
    ) +
    plot_theme(
      panel.grid.major.y = ggplot2::element_blank(), panel.spacing = ggplot2::unit(1.5, "lines"),
      legend.key.size = ggplot2::unit(0.8, "lines")
    )
}

# Conditions on one column, without its name.
bin_words <- function(text, record) {
  rules <- parse_rules(text)
  labelled <- text_key(names2(record$value_labels))
  labels <- record$value_labels[match(rules$terms$column[1], labelled)]
  rules$terms$column[] <- "x"
  words <- readable_rules(rules, list(x = labels[[1]]), longest = 30)
  words <- sub("^x (= |is one of |is )?", "", sub("^(.*) <(=?) x <(=?) ", "\\2\\1 to <\\3 ", words))
  is_interval <- rules$length == 2 & grepl(" to <", words, fixed = TRUE)
  words[is_interval] <- sub(
    " to <= ", " to ", ifelse(startsWith(words, "="), substring(words, 2), paste(">", words))
  )[is_interval]
  make.unique(replace(words, rules$length == 0, "(other labels)"))
}
