# Lays out sentences and figures for the console.

# strwrap() cannot take an infinite width.
widest_line <- 10000

wrap_lines <- function(text, width, ...) {
  strwrap(text, min(width, widest_line), ...)
}

comment_lines <- function(sentences, width) {
  unlist(lapply(sentences, function(text) {
    cli::col_grey(wrap_lines(text, width, initial = "# ", prefix = "#   "))
  }))
}

describe_added <- function(names) {
  if (length(names) > 0) sprintf("Added columns, not shown: %s.", toString(plain_text(names)))
}

titled_column <- function(title, cells, justify = "right") {
  format(c(title, cells), justify = justify)
}

titled_columns <- function(figures) {
  unname(Map(titled_column, short_labels(names(figures), 20), figures))
}

# Numbered sentences, wrapped to leave room for the titled columns of `figures`. A column may go on
# with a second cell for each sentence, which stands under the first.
sentence_lines <- function(sentences, figures, width, numbers = seq_along(sentences)) {
  figures <- do.call(paste, figures)
  own <- seq_len(length(sentences) + 1)
  number <- titled_column("", format(numbers, scientific = FALSE, trim = TRUE, justify = "none"))
  room <- max(min(width, widest_line) - nchar(figures[[1]], "width") - nchar(number[[1]]) - 2, 20)
  wrapped <- lapply(sentences, wrap_rule, room)
  if (length(figures) > length(own)) {
    wrapped <- lapply(wrapped, function(lines) c(lines, if (length(lines) == 1) ""))
  }
  wrapped <- c(list("rule"), wrapped)
  first <- cumsum(lengths(wrapped)) - lengths(wrapped) + 1
  text <- cli::ansi_align(unlist(wrapped), min(max(nchar(unlist(wrapped), "width")), room))
  at <- function(lines, cells) replace(rep("", length(text)), lines[seq_along(cells)], cells)
  trimws(paste(format(at(first, number)), text, at(c(first, first[-1] + 1), figures)), "right")
}

# Breaks lines between conditions, where that is enough.
wrap_rule <- function(sentence, width) {
  lines <- character()
  for (clause in strsplit(sentence, " (?=(and|then) )", perl = TRUE)[[1]]) {
    last <- length(lines)
    if (last > 0 && nchar(paste(lines[[last]], clause), "width") <= width) {
      lines[[last]] <- paste(lines[[last]], clause)
    } else {
      lines <- c(lines, strwrap(clause, width + 1, indent = 2 * (last > 0), exdent = 4))
    }
  }
  lines
}
