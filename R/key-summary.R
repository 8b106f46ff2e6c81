#' @rdname print.druid_differences
#' @export
summary.druid_differences <- function(object, ...) {
  check_no_dots(...)
  check_differences(object)
  record <- sampled_record(record_of(object))
  columns <- record$column_figures
  is_mean <- columns$shown == "TRUE"
  variances <- columns$deviations^2
  variances[!is_mean, ] <- (columns$means * (1 - columns$means))[!is_mean, ]
  difference <- vapply(seq_len(nrow(columns)), function(i) {
    ends <- c(compared_ends(columns$means[i, ]), NA, NA)[1:2]
    gap <- -diff(columns$means[i, ends])
    if (gap %in% 0) 0 else gap / sqrt(mean(variances[i, ends]))
  }, 1)
  bodies <- split_conditions(parse_rules(record$table$body))
  by_population <- function(name, matrix) class_columns(matrix, paste0(name, seq_len(ncol(matrix))))
  table <- c(
    list(column = columns$column, shown = replace(columns$shown, is_mean, "mean")),
    by_population("value", columns$means), by_population("sd", columns$deviations),
    by_population("missing", columns$missing),
    list(
      std_difference = difference, status = columns$status,
      finding = columns[["finding"]] %||% rep(NA_integer_, nrow(columns)),
      in_body = bodies$rule[match(text_key(columns$column), bodies$column)]
    )
  )
  kept <- c("populations", "labels", "by", "sizes", "weights", "value_labels", "variable_labels",
            "sample")
  about <- c(record[intersect(kept, names(record))], list(table = table, kinds = columns$kind))
  tibble::new_tibble(table, nrow = nrow(columns), about = about, class = "druid_columns")
}

# What is printed of a summary, or NULL if its rows or columns have been changed.
columns_page <- function(x, n) {
  about <- attr(x, "about")
  if (is.null(about) || !identical(as.list(x)[names(x)], about$table)) {
    return(NULL)
  }
  quiet <- c("no difference", "adjusted for", "unused", "no room")
  is_quiet <- x$status %in% quiet & is.na(x$in_body)
  rows <- if (nrow(x) > n) {
    utils::head(order(is_quiet, x$finding, -abs(x$std_difference)), n)
  } else {
    seq_len(nrow(x))
  }
  figures <- function(name) {
    do.call(cbind, about$table[paste0(name, seq_along(about$sizes))])[rows, , drop = FALSE]
  }
  x <- lapply(about$table, `[`, rows)
  is_mean <- x$shown == "mean"
  title <- plain_text(column_words(x$column, about))
  title[!is_mean] <- rule_words(x$shown[!is_mean], about, longest = 60)
  values <- figures("value")
  deviations <- figures("sd")
  missing <- figures("missing")
  cells <- lapply(seq_along(rows), function(i) {
    text <- if (is_mean[[i]]) {
      format_means(values[i, ], deviations[i, ], about$kinds[[rows[[i]]]])
    } else {
      format_shares(values[i, ])
    }
    structure(values[i, ], text = replace(text, is.na(values[i, ]), "-"))
  })
  gaps <- apply(missing, 1, function(own) {
    shares <- format_shares(if (length(own) == 2) own else range(own))
    if (any(own > 0)) paste(shares, collapse = if (length(own) == 2) ", " else "-") else ""
  })
  list(
    header = c(
      sprintf("%s: %s.", count_of(length(about$kinds), "column"), describe_populations(about)),
      describe_sample(about),
      paste0(
        "Mean (SD), or the share of the label that differs most",
        if (!is.null(about$weights)) ", weighted", ". Std: the difference, in SDs."
      )
    ),
    title = title,
    figures = c(
      population_figures(cells, about, function(own) attr(own, "text")),
      list(std = replace(format_fixed(x$std_difference, 2), is.na(x$std_difference), "")),
      if (any(missing >= 0.005)) list(missing = gaps)
    ),
    status = status_words(x),
    footer = if (length(rows) < length(about$kinds)) {
      paste0(
        count_of(length(about$kinds) - length(rows), "more column"), ". `print(n = )` shows more."
      )
    }
  )
}

format_means <- function(means, deviations, kind) {
  if (kind == "date") {
    return(format(.Date(round(means))))
  }
  if (kind == "time") {
    return(format(.POSIXct(means, "UTC"), "%Y-%m-%d %H:%M UTC"))
  }
  if (kind %in% c("duration", "clock")) {
    return(readable_mean_durations(means, deviations, kind == "clock"))
  }
  spread <- max(deviations, 0, na.rm = TRUE)
  decimals <- if (spread > 0) 1 - floor(log10(spread)) else 2
  if (decimals > 5 || max(abs(means), 0, na.rm = TRUE) > 1e12) {
    return(sprintf("%.3g (%.2g)", means, deviations))
  }
  sprintf("%s (%s)", format_fixed(means, decimals), format_fixed(deviations, decimals))
}

status_words <- function(x) {
  words <- c(
    "reported" = "finding %d", "accounted for" = "follows %d", "weak" = "differs slightly",
    "remains" = "also differs", "hidden" = "hidden", "no difference" = "none seen",
    "outcome" = "outcome", "unconfirmed" = "unconfirmed",
    "adjusted for" = "adjusted for", "separates" = "set aside", "no room" = "not adjusted",
    "unused" = "constant"
  )
  text <- unname(words[x$status])
  has_number <- !is.na(x$finding)
  text[has_number] <- sprintf(text[has_number], x$finding[has_number])
  in_body <- !is.na(x$in_body) & x$status != "reported"
  text[in_body] <- paste0(
    ifelse(text == "none seen", "", paste0(text, ", ")), "in ", x$in_body
  )[in_body]
  text
}

# Explains each kind of status by its first use.
status_key <- function(status) {
  first_number <- function(before) {
    utils::head(regmatches(status, regexpr(paste0(before, " \\K[0-9]+"), status, perl = TRUE)), 1)
  }
  c(
    sprintf(
      "\"Follows %1$s\": it differs, but finding %1$s and any others account for that.",
      first_number("^follows")
    ),
    sprintf("\"In %1$s\": it says where finding %1$s holds.", first_number("\\bin")),
    if (any(startsWith(status, "hidden"))) {
      "\"Hidden\": it differs only once the findings are allowed for."
    },
    if (any(startsWith(status, "differs slightly"))) {
      "\"Differs slightly\": significant alone, but not given the findings."
    }
  )
}

#' @rdname print.druid_differences
#' @export
print.druid_columns <- function(x, ..., n = 50, width = getOption("width")) {
  check_whole(n, 1, allow_infinite = TRUE)
  check_whole(width, 1, allow_infinite = TRUE)
  page <- columns_page(x, n)
  if (is.null(page)) {
    return(NextMethod())
  }
  figures <- c(
    unname(Map(titled_column, short_labels(names(page$figures), 14), page$figures)),
    list(titled_column("", page$status, "left"))
  )
  figures <- trimws(do.call(paste, c(figures, sep = "  ")), "right")
  titles <- c("", page$title)
  room <- max(width - max(nchar(figures, "width")) - 1, 12)
  # A title that does not fit goes above its figures.
  is_long <- nchar(titles, "width") > room
  lines <- rbind(
    replace(titles, !is_long, NA), paste(format(replace(titles, is_long, "")), figures)
  )
  writeLines(c(
    comment_lines(page$header, width),
    lines[!is.na(lines)],
    comment_lines(c(status_key(page$status), page$footer), width)
  ))
  invisible(x)
}

#' @exportS3Method knitr::knit_print
knit_print.druid_columns <- function(x, ..., n = 50) { # nolint: object_name_linter.
  page <- columns_page(x, n)
  if (is.null(page)) {
    return(NextMethod())
  }
  cells <- c(list(Column = page$title), page$figures, list(Difference = page$status))
  markdown_output(
    markdown_paragraph(page$header),
    markdown_columns(cells, text = c(1, length(cells))),
    markdown_paragraph(c(status_key(page$status), sub(" `.*", "", page$footer)))
  )
}
