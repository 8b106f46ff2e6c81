#' Results in R Markdown
#'
#' In an R Markdown document, the results of [key_differences()], [druid()] and [explain_rule()],
#' and their summaries, print as text and tables, in HTML, PDF and Word alike. Labels appear as
#' typed. Call `print()` for the console's output instead.
#'
#' In RStudio, *File > New File > R Markdown > From Template > Compare two data frames* starts a
#' whole report. So does `rmarkdown::draft("report.Rmd", "compare", package = "druid")`.
#'
#' @param x A result of [druid()], [distinct_rules()] or [evaluate_rules()].
#' @param ... Ignored.
#' @param n The number of rules to show, 10 by default. Set it for a chunk with `render.args =
#'   list(n = 25)`.
#' @return Markdown, marked by `knitr::asis_output()`.
#' @examplesIf rlang::is_installed("knitr")
#' rules <- druid(as.data.frame(Titanic), by = Survived, counts = Freq)
#' cat(knitr::knit_print(rules, n = 3))
#' @exportS3Method knitr::knit_print
knit_print.druid_rules <- function(x, ..., n = NULL) { # nolint: object_name_linter.
  if (!is_rule_table(x)) {
    return(NextMethod())
  }
  n <- n %||% knitr::opts_current$get("render.args")$n %||% 10
  check_whole(n, 0, allow_infinite = TRUE)
  shown <- utils::head(x, n)
  header <- c(
    rule_header(x),
    if (nrow(shown) < nrow(x)) sprintf("The table shows the first %s.", format_count(nrow(shown)))
  )
  markdown_output(
    markdown_paragraph(header),
    if (nrow(shown) > 0) markdown_table(rule_sentences(shown), page_figures(shown))
  )
}

#' @exportS3Method knitr::knit_print
knit_print.druid_summary <- function(x, ...) { # nolint: object_name_linter.
  sections <- lapply(summary_sections(x), function(section) {
    items <- paste(sprintf("- %s", markdown_text(section$items)), collapse = "\n")
    c(sprintf("**%s**", markdown_text(section$title)), items)
  })
  markdown_output(markdown_paragraph(x$header), unlist(sections))
}

#' @exportS3Method knitr::knit_print
knit_print.druid_explanation <- function(x, ...) { # nolint: object_name_linter.
  shown <- compared_rules(x)
  markdown_output(
    markdown_paragraph(x$reason),
    markdown_table(shown$sentences, shown$figures)
  )
}

# A page is narrow, so figures share their cells, and the titles may break.
page_figures <- function(rules) {
  figures <- rule_figures(rules)
  cells <- figures$above
  shared <- c(1, 2, 4)
  cells[shared] <- Map(sprintf, list("%s (%s)"), cells[shared], figures$below[shared])
  names(cells)[-(1:2)] <- sub("_", " ", names(cells)[-(1:2)])
  cells
}

markdown_output <- function(...) {
  knitr::asis_output(paste0("\n\n", paste(c(...), collapse = "\n\n"), "\n\n"))
}

# Pandoc reads any punctuation after a backslash as itself, except that R Markdown takes `\(` and
# `\[` for mathematics. Those, and the bar that divides cells, become character references.
markdown_text <- function(text) {
  text <- gsub("([!-'*-/:-@\\\\^-`{}~])", "\\\\\\1", text, perl = TRUE)
  for (special in c("(", ")", "[", "]", "|")) {
    text <- gsub(special, sprintf("&#%d;", utf8ToInt(special)), text, fixed = TRUE)
  }
  gsub("(?<= ) ", "&nbsp;", text, perl = TRUE)
}

# The functions and arguments that `sentences` name between backticks are set as code.
markdown_paragraph <- function(sentences) {
  text <- paste(sentences, collapse = " ")
  code <- gregexpr("`([a-z_]+(\\(\\)| = [0-9.e-]+)|n|by|groups|counts|(min|max|p)_[a-z]+)`", text)
  words <- markdown_text(regmatches(text, code, invert = TRUE)[[1]])
  paste0(words, c(regmatches(text, code)[[1]], ""), collapse = "")
}

# Pandoc counts on from a list's first number, so a comment starts another list at each jump.
markdown_list <- function(numbers, items) {
  breaks <- ifelse(c(TRUE, diff(numbers) == 1), "", "\n<!-- -->\n\n")
  paste0(breaks, numbers, ". ", markdown_text(items), collapse = "\n")
}

# Numbered sentences beside named columns of `figures`. Pandoc shares out the page by the dashes
# under the titles, which knitr::kable() would size by the escaped text.
markdown_table <- function(sentences, figures) {
  markdown_columns(c(list(sprintf("%d", seq_along(sentences)), rule = sentences), figures))
}

# The first of the columns that hold `text` takes the room that is left.
markdown_columns <- function(columns, text = 2) {
  is_text <- seq_along(columns) %in% text
  # The spaces let a title break there.
  names(columns)[!is_text] <- elide(names(columns)[!is_text], 32, " ... ")
  cells <- Map(c, names(columns), columns)
  widest <- function(text) max(nchar(text, "width"), 1)
  broken <- pmin(vapply(cells, function(own) widest(unlist(strsplit(own, " "))), 1), 14) + 2
  whole <- pmax(broken, vapply(columns, widest, 1) + 2)
  # About how many characters fit across. Word has larger type, and breaks words that do not fit.
  page <- if (knitr::pandoc_to("docx")) 64 else 90
  room <- function(widths) page - sum(widths[-text[[1]]])
  widths <- if (room(whole) >= min(whole[[text[[1]]]], page / 3)) whole else broken
  widths[[text[[1]]]] <- max(room(widths), page / 4)
  # Pandoc heeds the dashes only if they pass its own line's length.
  dashes <- sprintf(ifelse(is_text, ":%s", "%s:"), strrep("-", 2 * widths - 1))
  rows <- do.call(paste, c(unname(lapply(cells, markdown_text)), sep = " | "))
  rows <- append(rows, paste(dashes, collapse = "|"), after = 1)
  paste0("|", rows, "|", collapse = "\n")
}
