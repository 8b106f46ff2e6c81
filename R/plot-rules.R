#' Plot a table of rules
#'
#' Three views, drawn with ggplot2. Colours come from the Okabe-Ito and viridis palettes, and shapes
#' or numbers repeat what they say.
#'
#' * `"top"`: the significant rules with the best evidence, each with its confidence in both
#'   populations and the 95% intervals of [confint.druid_rules()]. Each is numbered by its row.
#'   Rules on a two-valued column all show one side of it. Evaluated rules are shown even if not
#'   significant.
#' * `"scatter"`: every rule's confidence in one population against that in the other, marked by its
#'   [evidence][print.druid_rules]. The further from the diagonal, the larger the gap.
#' * `"map"`: how many rules join each column in a body to each column in a head. It counts the
#'   significant rules with no needless condition or, if there are none, the significant rules.
#'
#' @param x,object A result of [druid()], [distinct_rules()] or [evaluate_rules()].
#' @param type The view.
#' @param ... Must be empty.
#' @param n The most rules for `"top"`, 10 by default, or the most columns on each side of the
#'   `"map"`, 20 by default.
#' @return `autoplot()` returns a ggplot. `plot()` draws it, and returns it invisibly.
#' @examplesIf rlang::is_installed("ggplot2")
#' rules <- druid(as.data.frame(Titanic), by = Survived, counts = Freq)
#' plot(rules)
#' plot(rules, "scatter")
#' plot(rules, "map")
#' @export
plot.druid_rules <- function(x, type = c("top", "scatter", "map"), ..., n = NULL) {
  check_no_dots(...)
  draw_plot(rules_plot(x, type, n, current_env()))
}

#' @rdname plot.druid_rules
#' @exportS3Method ggplot2::autoplot
autoplot.druid_rules <- function(object, # nolint: object_name_linter.
                                 type = c("top", "scatter", "map"), ..., n = NULL) {
  check_no_dots(...)
  rules_plot(object, type, n, current_env())
}

rules_plot <- function(rules, type, n, call) {
  check_installed("ggplot2", "to plot rules.", call = call)
  check_rule_table(rules, "x", call)
  type <- check_choice(type, c("top", "scatter", "map"), call = call)
  n <- n %||% if (type == "map") 20 else 10
  check_whole(n, 1, allow_infinite = TRUE, call = call)
  shows_all <- type == "scatter" || (type == "top" && record_of(rules)$origin != "search")
  if (nrow(rules) == 0 || !(shows_all || any(is_significant(rules)))) {
    return(note_plot(rule_header(rules)))
  }
  switch(type,
    top = top_plot(rules, n),
    scatter = scatter_plot(rules),
    map = map_plot(rules, n, call)
  )
}

# The `n` rules to draw, as columns with their `row` and `grade`. Where both sides of a two-valued
# column would appear, the later `is_turned` into the earlier.
top_rules <- function(rules, n) {
  record <- record_of(rules)
  rows <- evidence_order(rules)
  rows <- rows[record$origin != "search" | is_significant(rules)[rows]]
  top <- new_data_frame(lapply(.subset(rules, rule_table_columns), `[`, rows))
  top$row <- rows
  top$grade <- evidence_grades(rules)[rows]
  heads <- one_sided(top$head, record$mirrors)
  top$is_turned <- heads != top$head
  top$head <- heads
  for (name in c("confidence1", "confidence2")) top[[name]] <- abs(top$is_turned - top[[name]])
  vctrs::vec_slice(top, utils::head(vctrs::vec_unique_loc(top[c("body", "head")]), n))
}

top_plot <- function(rules, n) {
  record <- record_of(rules)
  top <- top_rules(rules, n)
  sentences <- rule_sentences(top, record, longest = longest_plot_label)
  suffixes <- c(" [not significant]", " [gap only]", "")[top$grade]
  names <- population_legend(record)
  is_mined <- record$corrected_for != "given"
  intervals <- rule_intervals(top, record, 0.95, is_mined)
  points <- data.frame(
    rule = rule_axis(top$row, sentences, function(text) wrap_within(text, 60, 3), suffixes),
    group = factor(rep(names, each = nrow(top)), rev(names)),
    confidence = c(top$confidence1, top$confidence2),
    lower = c(intervals$lower1, intervals$lower2),
    upper = c(intervals$upper1, intervals$upper2)
  )
  is_search <- record$origin == "search"
  n_all <- if (is_search) sum(is_significant(rules)) else nrow(rules)
  all <- count_of(n_all, if (is_search) "significant rule" else "rule")
  notes <- c(
    paste0("95% intervals", if (is_mined) ", widened for the search", "."),
    if (any(top$grade == 2)) "Gap only: significant, but a shorter body may tell the same.",
    if (any(top$is_turned)) "Each two-valued column is shown from one side."
  )
  ggplot2::ggplot(points, ggplot2::aes(.data$confidence, .data$rule)) +
    interval_layer() +
    group_scales(names) +
    ggplot2::scale_x_continuous(limits = 0:1, labels = format_share) +
    ggplot2::labs(
      title = if (nrow(top) == n_all) {
        all
      } else {
        sprintf("The best evidence: %d of %s", nrow(top), all)
      },
      caption = paste(notes, collapse = "\n"),
      x = "Share of cases with the head", y = NULL, colour = NULL, shape = NULL
    ) +
    plot_theme(axis.text.y = rule_axis_text())
}

scatter_plot <- function(rules) {
  grade <- evidence_grades(rules)
  kinds <- sprintf(
    "%s (%s)",
    c("Not significant", "Significant, gap only", "Significant, full evidence"),
    format_count(tabulate(grade, 3))
  )
  points <- data.frame(
    confidence1 = rules$confidence1, confidence2 = rules$confidence2,
    evidence = factor(kinds[grade], kinds)
  )[order(grade), ]
  axes <- paste("Share with the head in", population_legend(record_of(rules)))
  # Marks shrink and fade as they grow in number.
  crowding <- min(max(log10(nrow(rules)) - 2, 0) / 2, 1)
  ggplot2::ggplot(points, ggplot2::aes(.data$confidence1, .data$confidence2)) +
    ggplot2::geom_abline(colour = "grey70", linetype = "dashed") +
    ggplot2::geom_point(
      ggplot2::aes(colour = .data$evidence, shape = .data$evidence),
      size = 2.2 - 1.4 * crowding, alpha = 0.9 - 0.4 * crowding, na.rm = TRUE
    ) +
    ggplot2::scale_x_continuous(limits = 0:1, labels = format_share) +
    ggplot2::scale_y_continuous(limits = 0:1, labels = format_share) +
    ggplot2::scale_colour_manual(
      values = set_names(plot_colours[c("grey", "sky", "red")], kinds),
      guide = ggplot2::guide_legend(override.aes = list(size = 2.5, alpha = 1))
    ) +
    ggplot2::scale_shape_manual(values = set_names(c(4, 16, 17), kinds)) +
    ggplot2::coord_fixed() +
    ggplot2::labs(
      title = count_of(nrow(rules), "rule"), x = axes[[1]], y = axes[[2]],
      colour = NULL, shape = NULL
    ) +
    plot_theme() +
    ggplot2::theme(legend.position = "right")
}

map_plot <- function(rules, n, call) {
  rules <- leading_rules(rules)
  parsed <- parse_pairs(rules$body, rules$head, call = call)
  bodies <- split_conditions(parsed$body)
  empty <- which(rules$length == 0)
  pairs <- vctrs::data_frame(
    body = c(plain_text(bodies$column), rep("(empty body)", length(empty))),
    head = plain_text(head_columns(parsed$head))[c(bodies$rule, empty)]
  )
  ranked <- lapply(pairs, function(column) vctrs::vec_count(column)$key)
  shown <- lapply(ranked, utils::head, n)
  columns <- unique(unlist(shown))
  label <- function(side) short_labels(columns)[match(side, columns)]
  counted <- vctrs::vec_count(pairs)
  cells <- data.frame(
    body = factor(counted$key$body, rev(shown$body), rev(label(shown$body))),
    head = factor(counted$key$head, shown$head, label(shown$head)),
    rules = counted$count
  )
  cells <- cells[stats::complete.cases(cells), ]
  ggplot2::ggplot(cells, ggplot2::aes(.data$head, .data$body)) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$rules), colour = "white", show.legend = FALSE) +
    ggplot2::geom_text(
      ggplot2::aes(label = format_count(.data$rules)),
      colour = ifelse(cells$rules^2 > max(cells$rules, 1), "white", "black"), size = 2.5
    ) +
    ggplot2::scale_fill_viridis_c(
      trans = "log10", limits = c(1, max(cells$rules, 2)),
      option = "mako", direction = -1, begin = 0.15
    ) +
    ggplot2::labs(
      title = "Rules by the columns that they join",
      subtitle = describe_leading(rules),
      caption = if (any(lengths(ranked) > n)) sprintf("At most %d columns on each side.", n),
      x = "Column in the head", y = "Column in the body"
    ) +
    plot_theme(
      axis.text.x = ggplot2::element_text(angle = 45, hjust = 1),
      panel.grid.major = ggplot2::element_blank()
    )
}
