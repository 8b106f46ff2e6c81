# Differences in how two frames were written, which would pass for differences between the
# populations. Each could also be real, so they are warnings.

# What is left of text when case, spacing, kinds of quote or dash and the forms of Unicode are
# ignored.
fold_spelling <- function(x) {
  x <- gsub("[`\"\u00ab\u00b4\u00bb\u02bc\u2018-\u201f\u2032\u2033]", "'", x, perl = TRUE)
  folded <- utf8::utf8_normalize(x, map_case = TRUE, map_compat = TRUE, remove_ignorable = TRUE)
  folded <- gsub("\\s*[-\u2010-\u2015\u2212]+\\s*", "-", folded, perl = TRUE)
  gsub("^\\s+|\\s+$|(\\s)\\s+", "\\1", folded, perl = TRUE)
}

# The names that both frames have, in the order of the first.
common_columns <- function(names1, names2, call) {
  shared <- !is.na(match_text(names1, names2))
  if (all(shared) && length(names1) == length(names2) && length(names1) > 0) {
    return(names1)
  }
  only1 <- names1[!shared]
  only2 <- names2[is.na(match_text(names2, names1))]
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
warn_about_spellings <- function(schemes, level_rows, sizes = colSums(level_rows[[1]])) {
  lone <- lone_labels(schemes, level_rows, sizes)
  if (length(lone$label) == 0) {
    return(invisible())
  }
  twins <- list(respelt_labels(lone), blanks_for_missing(lone), reformatted_labels(lone))
  if (any(lengths(twins) > 0)) {
    twins <- vctrs::vec_rbind(!!!twins)
    twins <- twins[!duplicated(twins$column), ]
    names <- scheme_names(schemes[twins$column])
    problems <- sprintf(
      "In column %s, one population (almost) always has %s where another has %s.",
      string_text(names), string_text(twins$one), string_text(twins$other)
    )
    warn_druid(
      c(
        "{length(problems)} column{?s} may spell the same value in two ways.",
        problem_bullets(problems),
        i = "They count as different values. If they mean the same, recode them and run again."
      ),
      "spelling"
    )
  }
}

# The labels that some population (almost) lacks, with NA for missing cells, and a matrix of which
# populations `have` each. See src/core/lone_levels.h.
lone_labels <- function(schemes, level_rows, sizes) {
  is_text <- logical(length(schemes))
  for (i in seq_along(schemes)) is_text[[i]] <- schemes[[i]]$kind == "text"
  lone <- if (any(is_text)) cpp_lone_levels(level_rows[is_text], sizes)
  if (is.null(lone)) {
    return(NULL)
  }
  column <- which(is_text)[lone$column]
  labels <- lapply(unique.default(column), function(i) schemes[[i]]$labels[lone$level[column == i]])
  list(column = column, label = unlist(labels), have = lone$have)
}

# Pairs lone labels of one column that have the same `key` and are in different populations.
# `differ(i, j)` may rule pairs out.
pair_lone_labels <- function(lone, key, differ = function(i, j) TRUE) {
  key <- replace(paste(lone$column, key), is.na(key), NA)
  if (anyDuplicated.default(key, incomparables = NA) == 0) {
    return(NULL)
  }
  first <- match(key, key, incomparables = NA)
  are_apart <- rowSums(lone$have & lone$have[first, , drop = FALSE]) == 0
  found <- which(are_apart & !is.na(first) & differ(first, seq_along(key)))
  if (length(found) > 0) {
    vctrs::data_frame(
      column = lone$column[found], one = lone$label[first[found]], other = lone$label[found]
    )
  }
}

respelt_labels <- function(lone) {
  pair_lone_labels(lone, fold_spelling(lone$label))
}

# read.csv() reads an empty cell as "" where readr reads NA, and people type other marks for it.
missing_marks <- c(NA, "", " ", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", ".", "-", "?")

blanks_for_missing <- function(lone) {
  is_mark <- lone$label %in% missing_marks
  if (sum(is_mark) > 1) pair_lone_labels(lone, ifelse(is_mark, "", NA))
}

# Dates or numbers held as text, in one format here and another there.
reformatted_labels <- function(lone) {
  pattern <- sprintf("^([-+0-9.,/: TZ%%]|(%s)[a-z]*)+$", paste(month.abb, collapse = "|"))
  is_figure <- grepl("[0-9]", lone$label)
  is_figure[is_figure] <- grepl(pattern, lone$label[is_figure], perl = TRUE)
  if (sum(is_figure) < 2) {
    return(NULL)
  }
  lone <- lapply(lone, vctrs::vec_slice, is_figure)
  parts <- regmatches(lone$label, gregexpr("[0-9]+|[A-Z][a-z]{2}", lone$label))
  key <- vapply(parts, function(x) {
    month <- match(x, month.abb)
    x <- sort(c(month, as.numeric(x[is.na(month)])))
    paste(x[x != 0] %% 2000, collapse = " ")
  }, "")
  # A date's parts may come in any order, but not a number's digits.
  is_number <- are_figures(lone$label) & !are_dates(lone$label)
  key[is_number] <- figure_values(lone$label[is_number])
  # Two dates in one format are different dates.
  shape <- gsub("[1-9][0-9]*", "9", gsub("(?<=[-/.:])0", "", lone$label, perl = TRUE))
  pair_lone_labels(lone, key, function(i, j) shape[i] != shape[j] | is_number[j])
}

# The last mark is the decimal one, unless there are several and all are alike.
figure_values <- function(labels) {
  labels <- gsub("[ %]", "", labels)
  grouped <- "^[^.,]*([.,])[0-9]{3}(\\1[0-9]{3})+$|^-?[1-9][0-9]{0,2},[0-9]{3}$"
  are_thousands <- grepl(grouped, labels)
  labels[are_thousands] <- gsub("[.,]", "", labels[are_thousands])
  suppressWarnings(as.numeric(chartr(",", ".", gsub("[.,](?=.*[.,])", "", labels, perl = TRUE))))
}
