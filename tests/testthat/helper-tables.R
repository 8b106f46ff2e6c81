rule_keys <- function(rules) {
  sort(do.call(paste, as.list(rules)[c("body", "head", count_columns)]))
}

# The columns alone, without what the table records about its origin.
bare <- function(rules) {
  list2DF(as.list(rules)[rule_table_columns])
}

expect_same_rules <- function(rules, expected) {
  testthat::expect_gt(nrow(expected), 0)
  testthat::expect_equal(bare(rules), bare(expected))
}

# R itself evaluates each rule's text in the user's frames.
expect_text_gives_counts <- function(rules, df1, df2, missing = "omit") {
  count <- function(frame, body, head) {
    holds <- function(text) rep_len(eval(str2lang(text), frame, baseenv()) %in% TRUE, nrow(frame))
    values <- eval(as.name(all.vars(str2lang(head))), frame)
    known <- missing == "level" | !(
      is.na(values) | (is.factor(values) & is.na(as.character(values)))
    )
    cases <- holds(body) & known
    c(sum(cases), sum(cases & holds(head)))
  }
  counts <- mapply(function(body, head) {
    c(count(df1, body, head), count(df2, body, head))
  }, rules$body, rules$head)
  testthat::expect_equal(as.numeric(unlist(counts)), as.numeric(t(bare(rules)[count_columns])))
}

# Text columns that depend on each other, differently in the two populations, with missing cells,
# copied columns and constant ones.
random_frames <- function(n_columns = sample(2:5, 1), sizes = sample(c(6, 20, 60, 200), 2, TRUE)) {
  n_levels <- sample(c(1, 2, 3), n_columns, TRUE, c(0.08, 0.67, 0.25))
  missing <- sample(c(0, 0.15), n_columns, TRUE, c(0.7, 0.3))
  copies_first <- runif(1) < 0.2
  lapply(sizes, function(n) {
    codes <- list()
    for (i in seq_len(n_columns)) {
      pull <- Reduce(
        `+`, lapply(codes, function(code) rnorm(1, sd = 0.7) * (code - 1.5)), rnorm(1, sd = 0.6)
      )
      codes[[i]] <- 1 + rbinom(n, n_levels[[i]] - 1, plogis(pull))
    }
    columns <- Map(
      function(code, share) replace(letters[code], runif(n) < share, NA), codes, missing
    )
    if (copies_first) columns[[n_columns]] <- columns[[1]]
    list2DF(setNames(columns, paste0("x", seq_len(n_columns))))
  })
}

# Two small frames in which `x` differs, overall and more so where `group` is "u".
plain_frames <- function() {
  list(
    data.frame(
      group = rep(c("u", "v"), each = 20), x = rep(c("a", "b", "a", "b"), c(18, 2, 10, 10))
    ),
    data.frame(group = rep(c("u", "v"), each = 15), x = rep(c("a", "b", "a", "b"), c(2, 13, 7, 8)))
  )
}

# Every rule that has a hit, whatever its strength.
all_rules <- function(...) {
  druid(..., min_support = 0, min_confidence = 0, min_power = 0, keep = "discriminating")
}

heads_of <- function(x1, x2, ...) {
  frames <- lapply(list(x1, x2), function(x) list2DF(list(x = x)))
  rules <- all_rules(frames[[1]], frames[[2]], ...)
  expect_text_gives_counts(rules, frames[[1]], frames[[2]], list(...)$missing %||% "omit")
  rules$head
}
