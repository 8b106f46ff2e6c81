# Looks over the columns before a search or a fit, for those that would mislead it: identifiers,
# which are left out, and numbers held as text. It decides from counts that a database can give.

# Whether to keep each of the columns `names` of `data`, which is as for encode_columns(). Those
# that the user has `named` are always kept. `how` says how to name one.
screen_columns <- function(data, names, named, how, call) {
  source <- if (!is.null(data$db) && length(names) > 0) lazy_source(data, names)
  cells <- if (is.null(source)) {
    column_cells(data$parts, names, call)
  } else {
    lapply(probe_source(source), function(rows) {
      Map(as_collected, .subset(rows, seq_along(names)), source$readings)
    })
  }
  suspects <- suspect_columns(cells, names, sum(data$sizes %||% nrow(data$parts[[1]]$frame)))
  is_identifier <- logical(length(names))
  if (!any(suspects$identifier, suspects$figures)) {
    return(!is_identifier)
  }
  is_named <- !is.na(match_text(names, as.character(named)))
  problems <- character()
  for (i in which(suspects$identifier & !is_named | suspects$figures)) {
    column <- if (is.null(source)) {
      screened_cells(data$parts, lapply(cells, .subset2, i), names[[i]], call)
    } else {
      screened_lazy_column(source, i)
    }
    if (suspects$identifier[[i]] && !is_named[[i]] && may_identify(column, length(names))) {
      is_identifier[[i]] <- is_identifying(column$count(), column$kind, names[[i]])
    }
    if (suspects$figures[[i]] && column$kind == "text" && !isTRUE(column$ordered)) {
      is_factor <- is.factor(.subset2(cells[[1]], i))
      problem <- figures_problem(column$list_labels(), is_factor, is_identifier[[i]])
      problems <- c(problems, sprintf("Column %s holds %s.", string_text(names[[i]]), problem))
    }
  }
  warn_about_figures(problems)
  if (any(is_identifier)) {
    inform_druid(
      c(
        "Left out {.val {names[is_identifier]}}: nearly every row has a value of its own, as with
         a row number or an identifier.",
        i = "To use such a column, name it in {how}."
      ),
      "identifier"
    )
  }
  !is_identifier
}

# The columns that are worth a closer look, going by some of their rows: those that may be an
# `identifier`, and text that may be `figures`.
suspect_columns <- function(cells, names, n_rows) {
  n_sampled <- 1024
  columns <- do.call(c, cells)
  few <- most_discrete_values / 2
  sample <- cpp_sample_columns(columns, n_sampled, few)
  is_unseen <- sample$known < 10 & sample$rows > n_sampled
  least_share <- c(0.4, 0.8)[1 + (sample$rows > 8 * n_sampled)]
  is_varied <- sample$distinct >= 10 & sample$distinct >= least_share * sample$known
  if (any(is_wide <- is_varied & !sample$is_text)) {
    densities <- least_density(rep_len(names, length(columns))[is_wide])
    is_varied[is_wide] <- sample$span[is_wide] * densities <= n_rows
  }
  has_figures <- sample$is_text & (is_unseen | sample$distinct > few) &
    are_most(sample$numeric, sample$distinct)
  for (i in which(has_figures)) has_figures[[i]] <- looks_like_figures(columns[[i]])
  in_any_part <- function(holds) .rowSums(holds, length(names), length(cells)) > 0
  list(identifier = in_any_part(is_unseen | is_varied), figures = in_any_part(has_figures))
}

# A few labels may be marks for missing cells.
are_most <- function(n, total) {
  2 * n >= total - 4
}

# Text that is no number sorts before or after those that are, so only the ends are looked at.
most_end_labels <- 5000

# A column in memory, with functions to `count()` its cells and to `list_labels()`.
screened_cells <- function(parts, cells, name, call) {
  args <- vapply(parts, `[[`, "", "arg")
  columns <- Map(function(x, arg) read_column(x, name, arg, call), cells, args)
  columns <- align_columns(columns, name, args, call)
  list_labels <- function() {
    labels <- sort(enc2utf8(text_key(unlist(lapply(columns, used_labels)))), method = "radix")
    labels <- unique(labels)
    unique(c(utils::head(labels, most_end_labels), utils::tail(labels, most_end_labels)))
  }
  count <- function() {
    values <- lapply(columns, `[[`, "values")
    if (columns[[1]]$kind == "text") {
      keys <- lapply(columns, `[[`, "keys")
      pooled <- unlist(keys)
      places <- match(pooled, pooled, incomparables = NA)
      sizes <- lengths(keys)
      codes <- Map(function(n, start) places[start + seq_len(n)], sizes, cumsum(sizes) - sizes)
      is_recoded <- !vapply(codes, function(own) identical(own, seq_along(own)), NA)
      values[is_recoded] <- Map(`[`, codes[is_recoded], values[is_recoded])
    }
    cpp_count_distinct(values, without_columns(parts), engine(1, call = call))
  }
  c(columns[[1]], list(count = count, list_labels = list_labels))
}

# Dates, ordered labels and labelled codes mean something, and so does a number that stands alone.
may_identify <- function(column, n_columns) {
  if (column$kind == "text") {
    return(!isTRUE(column$ordered))
  }
  column$kind == "number" && n_columns > 1 && length(column$value_labels) == 0
}

# An identifier hardly ever repeats within a population, though two may share it. If it is a number,
# it must also run as a row number does, or be named like one. See src/core/distinct_cells.h.
is_identifying <- function(counts, kind, name) {
  fewest_values <- 20
  is_distinct <- !is.null(counts) && counts$distinct >= fewest_values &&
    counts$distinct_within >= 0.9 * counts$known && counts$distinct >= 0.45 * counts$known
  if (!is_distinct || kind == "text") {
    return(is_distinct)
  }
  least <- least_density(name)
  is_dense <- counts$distinct >= least * (counts$high - counts$low + 1)
  is_dense && (least < 0.9 || counts_rows(counts))
}

# A short run that starts far from 1 may be ages, and any run may be years.
counts_rows <- function(counts) {
  are_years <- counts$low >= 1500 && counts$high <= 2200
  counts$low >= 0 && !are_years && (counts$low <= counts$distinct / 10 || counts$distinct >= 100)
}

# The share of the numbers in its range that an identifier holds. A sample of rows leaves gaps,
# which only its name can tell from those of a measurement.
least_density <- function(names) {
  is_id <- grepl("(?i:(^|[ ._-])id$|^id[ ._-])|[a-z]I[dD]$", names, perl = TRUE, useBytes = TRUE)
  row_names <- "^(X|[.]{3}1|(?i:index|idx|key|no|nr|obs|row[ ._]?(id|no|num|number|names?)?))$"
  is_row <- grepl(row_names, names, perl = TRUE, useBytes = TRUE)
  ifelse(is_id, 0, ifelse(is_row, 0.1, 0.9))
}

# Numbers as people and spreadsheets write them: "$1,200.50", "(3)", "1 200,5", "45%" or "<0.1".
are_figures <- function(labels) {
  marks <- "[-+\u2212<>~(\\s\\p{Z}\\p{Sc}]*"
  digits <- "([0-9]+([.,'\u2019\\p{Z}][0-9]{2,3})*([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)?"
  grepl(paste0("^", marks, digits, "[-)%\\s\\p{Z}\\p{Sc}]*$"), labels, perl = TRUE)
}

are_dates <- function(labels) {
  grepl("^[0-9]{1,4}([-/. ])([0-9]{1,2}|[A-Za-z]{3})\\1[0-9]{1,4}([ T].*)?$", labels, perl = TRUE)
}

looks_like_figures <- function(x) {
  rows <- seq.int(1, length(x), length.out = min(length(x), 200))
  labels <- unique(if (is.factor(x)) levels(x)[.subset(x, rows)] else .subset(x, rows))
  labels <- labels[!is.na(labels) & validEnc(labels) & Encoding(labels) != "bytes"]
  are_most(sum(are_figures(labels) | are_dates(labels)), length(labels))
}

# What text with these `labels` seems to hold, and the cure. NULL if it seems to be labels.
figures_problem <- function(labels, is_factor, is_left_out) {
  if (mean(are_dates(labels)) >= 0.75 && length(labels) > 0) {
    return(if (is_left_out) "dates as text. Convert it with as.Date() or as.POSIXct()")
  }
  is_figure <- are_figures(labels)
  if (sum(is_figure) <= most_discrete_values || mean(is_figure) < 0.75) {
    return(NULL)
  }
  is_stray <- is.na(suppressWarnings(as.numeric(labels)))
  first <- function(x, n) string_text(utils::head(sort(x, method = "radix"), n))
  if (any(is_stray & is_figure)) {
    sprintf(
      "numbers as text, because of %s. Use readr::parse_number(), with the right decimal mark",
      toString(c(first(labels[is_stray & is_figure], 1), first(labels[!is_figure], 2)))
    )
  } else if (any(is_stray)) {
    sprintf(
      "numbers as text, because of %s. Set such cells to NA, and convert it with as.numeric()",
      toString(first(labels[is_stray], 3))
    )
  } else if (!is_factor && !any(grepl("^0[0-9]|^[0-9]{16}", labels))) {
    "numbers as text. Convert it with as.numeric(), or with factor() if they are codes"
  }
}

warn_about_figures <- function(problems) {
  if (length(problems) > 0) {
    warn_druid(
      c(
        "{length(problems)} column{?s} may have been read as text by mistake.",
        problem_bullets(problems),
        i = "As text, each value is a label of its own, so no rule can compare them by size."
      ),
      "numbers_as_text"
    )
  }
}
