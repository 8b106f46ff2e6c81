# Differences in how two frames were written, which would pass for differences between the
# populations. Each could also be real, so they are warnings.

# What is left of text when case, spacing and the forms of Unicode are ignored.
fold_spelling <- function(x) {
  folded <- utf8::utf8_normalize(x, map_case = TRUE, map_compat = TRUE, remove_ignorable = TRUE)
  gsub("^\\s+|\\s+$|(\\s)\\s+", "\\1", folded, perl = TRUE)
}

# The names that both frames have, in the order of the first.
common_columns <- function(names1, names2, call) {
  shared <- text_key(names1) %in% text_key(names2)
  if (all(shared) && length(names1) == length(names2) && length(names1) > 0) {
    return(names1)
  }
  only1 <- names1[!shared]
  only2 <- names2[!text_key(names2) %in% text_key(names1)]
  near <- near_names(only1, only2)
  details <- c(
    i = if (length(only1) > 0) "Only in {.arg df1}: {.val {only1}}.",
    i = if (length(only2) > 0) "Only in {.arg df2}: {.val {only2}}.",
    i = if (length(near) > 0) "Should these be the same? {near}."
  )
  if (!any(shared)) {
    stop_druid(c("The populations have no column in common to compare.", details), "columns", call)
  }
  warn_druid(c("Columns that only one frame has are left out.", details), "columns")
  names1[shared]
}

near_names <- function(names1, names2) {
  # read.csv() turns punctuation into dots, and puts X before a digit or a byte order mark.
  fold <- function(names) {
    names <- sub("^(X(?=[0-9.])([.]U[.]FEFF)?|\u00ef[.][.])", "", text_key(names), perl = TRUE)
    gsub("[\\s[:punct:]]", "", fold_spelling(names), perl = TRUE)
  }
  twin <- match(fold(names1), fold(names2))
  sprintf("%s with %s", string_text(names1), string_text(names2[twin]))[!is.na(twin)]
}

# `level_rows` has a matrix for each column: the rows at each level, missing last, by population.
warn_about_spellings <- function(schemes, level_rows) {
  lone <- lone_labels(schemes, level_rows)
  if (length(lone$label) == 0) {
    return(invisible())
  }
  twins <- vctrs::vec_rbind(
    respelt_labels(lone), blanks_for_missing(lone), reformatted_labels(lone)
  )
  if (nrow(twins) > 0) {
    twins <- twins[!duplicated(twins$column), ]
    names <- scheme_names(schemes[twins$column])
    problems <- sprintf(
      "In column %s, only one population has %s, and only the other has %s.",
      string_text(names), string_text(twins$one), string_text(twins$other)
    )
    shown <- seq_len(min(length(problems), 10))
    warn_druid(
      c(
        "{length(problems)} column{?s} may spell the same value in two ways.",
        set_names(sprintf("{problems[[%d]]}", shown), "*"),
        i = "They count as different values. If they mean the same, recode them and run again."
      ),
      "spelling"
    )
  }
}

# The labels that one population has and the other lacks, with NA for missing cells. Of a column
# with very many, only the commonest can mislead.
lone_labels <- function(schemes, level_rows) {
  most <- 500
  lone <- lapply(seq_along(schemes), function(i) {
    rows <- level_rows[[i]]
    levels <- if (schemes[[i]]$kind == "text") which((rows[, 1] == 0) != (rows[, 2] == 0))
    if (length(levels) < 2) {
      return(NULL)
    }
    side <- 1L + (rows[levels, 1] == 0)
    if (length(levels) > most) {
      ranked <- order(rows[levels, 1] + rows[levels, 2], decreasing = TRUE)
      kept <- unlist(lapply(1:2, function(p) utils::head(ranked[side[ranked] == p], most)))
      levels <- levels[kept]
      side <- side[kept]
    }
    list(column = rep(i, length(levels)), side = side, label = schemes[[i]]$labels[levels])
  })
  lapply(c(column = 1, side = 2, label = 3), function(field) unlist(lapply(lone, `[[`, field)))
}

# Pairs each of the `candidates` with a lone label of the other population that has the same key.
pair_lone_labels <- function(lone, key, candidates = !is.na(key)) {
  twin <- match(paste(lone$column, 3L - lone$side, key), paste(lone$column, lone$side, key))
  found <- which(candidates & !is.na(twin))
  if (length(found) > 0) {
    vctrs::data_frame(
      column = lone$column[found], one = lone$label[found], other = lone$label[twin[found]]
    )
  }
}

respelt_labels <- function(lone) {
  key <- paste0("=", fold_spelling(lone$label))
  key[is.na(lone$label)] <- "missing"
  pair_lone_labels(lone, key)
}

# read.csv() reads an empty cell as "" where readr reads NA, and people type other marks for it.
missing_marks <- c(NA, "", " ", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", ".", "-", "?")

blanks_for_missing <- function(lone) {
  is_mark <- lone$label %in% missing_marks
  if (sum(is_mark) > 1) pair_lone_labels(lone, is_mark, is_mark)
}

# Dates or numbers held as text, in one format here and another there.
reformatted_labels <- function(lone) {
  pattern <- sprintf("^([-+0-9.,/: TZ%%]|(%s)[a-z]*)+$", paste(month.abb, collapse = "|"))
  is_figure <- grepl("[0-9]", lone$label)
  is_figure[is_figure] <- grepl(pattern, lone$label[is_figure], perl = TRUE)
  if (sum(is_figure) < 2) {
    return(NULL)
  }
  lone <- lapply(lone, `[`, is_figure)
  parts <- regmatches(lone$label, gregexpr("[0-9]+|[A-Z][a-z]{2}", lone$label))
  digits <- lapply(parts, function(x) {
    month <- match(x, month.abb)
    sort(c(month, as.numeric(x[is.na(month)])))
  })
  key <- vapply(digits, function(x) paste(x[x != 0] %% 2000, collapse = " "), "")
  shape <- gsub("[1-9][0-9]*", "9", gsub("(?<=[-/.:])0", "", lone$label, perl = TRUE))
  shapes <- function(side) paste(lone$column, side, shape)
  shared_shape <- shapes(lone$side) %in% shapes(3L - lone$side)
  pair_lone_labels(lone, key, !shared_shape)
}
