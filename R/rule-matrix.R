#' Which rows each rule picks out
#'
#' Gives a sparse matrix with a row for each row of `data` and a column for each rule. Use it to
#' drill down from a rule to its rows, or as the predictors of a model such as `glmnet::glmnet()`.
#'
#' @param rules A data frame with `body` and `head` columns of [rule text][evaluate_rules], such as
#'   a result of [druid()]; or a classifier, whose rules are those of its `tidy()` table.
#' @param data A data frame with the columns that the rules mention.
#' @param part `"both"` marks the rows that satisfy the body and the head, which are a rule's hits.
#'   `"body"` and `"head"` mark those that satisfy that part. The default is `"body"` for a
#'   classifier or for key differences in a mean, and otherwise `"both"`.
#' @inheritParams druid
#' @return A `dgCMatrix` of 0 and 1, from the Matrix package. Its columns are named by the R code
#'   that they stand for. A row where that code gives `NA` has 0.
#' @export
#' @examples
#' rules <- druid(mtcars, by = am, max_length = 1)
#' hits <- rule_matrix(rules, mtcars)
#' dim(hits)
#' colnames(hits)[1]
#' mtcars[hits[, 1] == 1, ]
rule_matrix <- function(rules, data, ..., part = NULL,
                        threads = getOption("druid.threads", 2)) {
  check_no_dots(...)
  call <- current_env()
  engine <- engine(threads)
  frame <- as_frame(data, "data", call)
  rules <- read_rules(rules, part, "rules", call)
  text <- rules$text %||% rule_text(rules)
  cells <- with_memory_advice(advice = "Use fewer rules or rows at a time.", call = call, {
    cpp_rule_rows(compile_rules(rules, one_frame(frame, "data"), engine, call), engine)
  })
  # The slots are valid as they stand, so they are set without Matrix's sorting and checks.
  matrix <- Matrix::sparseMatrix(
    integer(), integer(),
    x = numeric(), dims = c(nrow(frame), length(text)), dimnames = list(NULL, text)
  )
  matrix@i <- cells$i
  matrix@p <- cells$p
  matrix@x <- rep(1, length(cells$i))
  matrix
}

#' Which rules mention some columns
#'
#' Tells whether rule text has a condition on the given columns. It reads the rules, so `"age"`
#' matches neither a column called `wage` nor a value `"age"`.
#'
#' @param text Rule text: the `body` or `head` column of a table of rules. Or the table itself, to
#'   look in both. Of a classifier, or of key differences in a mean, only the bodies are read.
#' @param columns The names of columns, as strings.
#' @param ... Must be empty.
#' @param match Whether a rule must mention `"any"` of the columns, `"all"` of them, or `"only"`
#'   these and no other.
#' @return A logical vector with an element for each rule.
#' @export
#' @examples
#' rules <- druid(as.data.frame(Titanic), by = Survived, counts = Freq)
#' rules[mentions(rules, "Sex"), ]
#' subset(rules, mentions(body, "Class") & !mentions(head, "Age"))
mentions <- function(text, columns, ..., match = c("any", "all", "only")) {
  check_no_dots(...)
  call <- current_env()
  match <- check_choice(match, c("any", "all", "only"))
  if (!is.character(columns) || anyNA(columns)) {
    stop_argument(columns, "columns", "the names of columns, as strings", call)
  }
  rules <- read_rules(text, NULL, "text", call)
  n <- length(rules$length)
  uses <- split_conditions(rules)
  columns <- unique(text_key(columns))
  n_wanted <- tabulate(uses$rule[uses$column %in% columns], n)
  switch(match,
    any = n_wanted > 0,
    all = n_wanted == length(columns),
    only = n_wanted == tabulate(uses$rule, n)
  )
}
