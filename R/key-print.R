#' Print or summarise key differences
#'
#' `print()` shows each finding with its share in each population, and the other way round: which
#' population the rows that have it belong to. `summary()` puts every column on one line, as a
#' paper's Table 1 does. In R Markdown both print as tables. Columns go by their variable labels, if
#' they have a `label` attribute.
#'
#' A column of numbers is summarised by its mean and standard deviation, and any other by the share
#' of the label that differs most, among the rows where it is known. The standardised difference is
#' the first population's figure less the second's, over the root of their mean variance; with more
#' populations, the highest less the lowest. The `status` is one of these:
#'
#' | Status | Meaning |
#' |---|---|
#' | `"reported"` | It is the head of `finding`. |
#' | `"accounted for"` | It differs alone, but not given the findings. `finding` explains most. |
#' | `"weak"` | The same, but the findings explain less than half of it. |
#' | `"unconfirmed"` | Its finding, from a sample of a lazy table, failed in the other rows. |
#' | `"remains"` | It still differs, given the findings. Raise `n`. |
#' | `"hidden"` | It differs only given the findings, so its own shares would not show it. |
#' | `"no difference"` | None is seen in the column alone, allowing for the search. |
#'
#' With an outcome it is `"outcome"`, `"adjusted for"`, `"separates"` (the column decides the
#' population, so it was set aside), `"no room"` (the rows are too few) or `"unused"` (it is
#' constant).
#'
#' @param x,object A result of [key_differences()].
#' @param ... Must be empty for `summary()`, and is otherwise ignored.
#' @param width The width of the output, in characters.
#' @param n The most columns to show. If there are more, those that differ come first.
#' @return `print()` returns `x`, invisibly. `summary()` returns a tibble with each `column`, what
#'   is `shown` of it (`"mean"`, or a condition), that `value`, its `sd` and the share `missing`,
#'   numbered for each population, then `std_difference`, `status`, `finding`, and `in_body`, the
#'   first finding whose body uses it.
#' @export
#' @examples
#' found <- key_differences(iris, by = Species, groups = c("versicolor", "virginica"))
#' print(found, width = 70)
#' summary(found)
print.druid_differences <- function(x, ..., width = getOption("width")) {
  if (is.null(finding_numbers(x))) {
    return(invisible(print(as_plain_table(x), ...)))
  }
  check_whole(width, 1, allow_infinite = TRUE)
  page <- page_of(x)
  added <- setdiff(names(x), names(record_of(x)$table))
  writeLines(c(
    comment_lines(page$header, width),
    if (nrow(x) > 0) page_lines(page, min(width, 120)),
    comment_lines(c(page$footer, describe_added(added)), width)
  ))
  invisible(x)
}

# Each title beside its figures, with its note beneath.
page_lines <- function(page, width) {
  longest_name <- 16
  names <- short_labels(names(page$figures), longest_name)
  figures <- do.call(paste, c(unname(Map(titled_column, names, page$figures)), sep = "  "))
  numbers <- titled_column("", page$numbers)
  indent <- nchar(numbers[[1]]) + 1
  room <- max(width - nchar(figures[[1]], "width") - indent - 2, 20)
  titles <- lapply(c(page$heading, page$title), function(title) {
    if (nchar(title, "width") <= room) title else wrap_clauses(title, room)
  })
  room <- min(room, max(nchar(unlist(titles), "width")))
  notes <- lapply(page$note, function(note) {
    cli::col_grey(strwrap(note, width, indent = indent + 2, exdent = indent + 2))
  })
  unlist(Map(function(number, title, figure, note) {
    n <- length(title)
    lines <- paste(
      c(number, rep(strrep(" ", indent - 1), n - 1)), cli::ansi_align(title, room),
      c(rep("", n - 1), paste0(" ", figure))
    )
    c(trimws(lines, "right"), note)
  }, numbers, titles, figures, c(list(NULL), notes)), use.names = FALSE)
}

# The head of a finding starts a line of its own.
wrap_clauses <- function(title, width, wrap = wrap_rule) {
  clauses <- strsplit(title, "(?<=:) ", perl = TRUE)[[1]]
  c(
    wrap(clauses[[1]], width),
    unlist(lapply(clauses[-1], function(x) paste0("  ", wrap(x, width - 2))))
  )
}

#' @exportS3Method knitr::knit_print
knit_print.druid_differences <- function(x, ...) { # nolint: object_name_linter.
  if (is.null(finding_numbers(x))) {
    return(knitr::knit_print(as_plain_table(x), ...))
  }
  page <- page_of(x)
  cells <- c(list(page$numbers, page$title), lapply(page$figures, function(x) gsub(" +", " ", x)))
  names(cells)[1:2] <- c("", page$heading)
  # A table cannot span its columns in every format, so the notes follow it.
  markdown_output(
    markdown_paragraph(page$header),
    if (nrow(x) > 0) c(markdown_columns(cells), markdown_list(page$numbers, page$note)),
    markdown_paragraph(page$footer)
  )
}
