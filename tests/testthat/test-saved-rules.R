# The fixtures were saved at the format in their names. Never write them again: add new ones for a
# new format.
people <- as.data.frame(Titanic)

test_that("rule tables saved at format 1 open whole, and claim only the evidence that they have", {
  saved <- readRDS(test_path("fixtures", "rules-v1.rds"))
  mined <- druid(people, by = Survived, counts = Freq)
  for (old in saved) {
    expect_equal(rule_keys(old), rule_keys(mined))
    n_tests <- attr(old, "druid")$n_tests
    expect_equal(old$p_adjusted, pmin(1, n_tests * old$p_value))
    expect_equal(
      confint(old, adjust = TRUE), confint(old, level = 1 - 0.05 / n_tests, adjust = FALSE)
    )
    for (kept in list(old, old[rev(seq_len(nrow(old))), ], name_populations(old, c("a", "b")))) {
      expect_s3_class(kept, "druid_rules")
      expect_equal(passes_both(kept), is_significant(kept) & kept$length == 0)
      text <- paste(
        capture.output(print(kept, width = 300), print(summary(kept), width = 300)), collapse = " "
      )
      expect_match(text, "druid 0.1.0.*does not test whether a condition changes the gap")
      expect_no_match(text, "full evidence|needless|missing|NA")
    }
    old$hits1[[1]] <- old$hits1[[1]] + 1
    expect_false(inherits(old, "druid_rules"))
  }
  expect_equal(summary(saved$mined)$differences$head[[1]], 'Sex == "Male"')

  again <- evaluate_rules(saved$mined, people, counts = Freq)
  expect_equal(again$p_adjusted, saved$mined$p_adjusted)
  expect_equal(again$p_body < 0.05, mined$p_body[match_rules(again, mined)] < 0.05)
  short <- function(rules) rule_keys(distinct_rules(rules, people, counts = Freq))
  expect_equal(short(saved$mined), short(mined))
  expect_equal(explain_rule(saved$mined, people, counts = Freq, rule = 1)$verdict, "outstanding")
})

test_that("rule tables saved at format 2 still work, and a later format is refused", {
  saved <- readRDS(test_path("fixtures", "rules-v2.rds"))
  mined <- druid(people, by = Survived, counts = Freq)
  fresh <- list(
    mined, distinct_rules(mined, people, counts = Freq),
    evaluate_rules(mined, people, counts = Freq)
  )
  for (i in seq_along(fresh)) {
    expect_same_rules(saved[[i]], fresh[[i]])
    expect_equal(
      capture.output(saved[[i]], summary(saved[[i]])),
      capture.output(fresh[[i]], summary(fresh[[i]]))
    )
  }
  attr(mined, "druid")$format <- 3L
  expect_error(confint(mined), "later version", class = "druid_error_rules")
})

test_that("rules written to CSV at format 1 still have their counts", {
  saved <- read.csv(test_path("fixtures", "rules-v1.csv"))
  again <- evaluate_rules(saved, people, by = Survived, counts = Freq)
  expect_equal(rule_keys(again), rule_keys(saved))
  expect_true(all(again$same_direction))
})

# Each entry of these fixtures is a `result`, the `rows` to predict, and what it `gave` when saved.
# Nothing is searched or fitted again, so a better search leaves them true.
figures_of <- function(result, rows = NULL) {
  plain <- function(table) lapply(as.list(table), identity)
  summarised <- summary(result)
  list(
    tidy = plain(tidy(result)),
    glance = plain(glance(result)),
    summary = plain(if (is.data.frame(summarised)) summarised else summarised$classes),
    predictions = if (!is.null(rows)) plain(augment(result, rows)),
    rules = if (!is.null(rows)) plain(predict(result, rows, type = "rule"))
  )
}

plotted_figures <- function(result) {
  plots <- list(ggplot2::autoplot(result))
  if (inherits(result, "druid_differences")) {
    plots <- c(plots, lapply(seq_len(nrow(result)), ggplot2::autoplot, object = result))
  }
  lapply(plots, function(plot) Filter(is.numeric, as.list(plot$data)))
}

for (file in c("differences-v2.rds", "ensembles-v2.rds", "classifiers-v2.rds")) {
  test_that(paste(file, "gives the figures and the page that it gave"), {
    for (saved in readRDS(test_path("fixtures", file))) {
      expect_equal(figures_of(saved$result, saved$rows), saved$gave)
      expect_snapshot(writeLines(capture.output(saved$result, summary(saved$result))))
    }
  })

  test_that(paste(file, "draws what it drew"), {
    skip_if_not_installed("ggplot2")
    withr::local_pdf(NULL)
    for (saved in readRDS(test_path("fixtures", file))) {
      expect_equal(plotted_figures(saved$result), saved$drew)
      expect_silent(plot(saved$result))
    }
  })
}

test_that("saved key differences are still a table of rules", {
  found <- readRDS(test_path("fixtures", "differences-v2.rds"))$two$result
  again <- evaluate_rules(found, people, counts = Freq)
  for (name in c(count_columns, "p_adjusted")) expect_equal(again[[name]], found[[name]])
  expect_equal(confint(found[2:1, ]), confint(found)[2:1, ])
})

test_that("key differences of a later format are refused, and print as a plain table", {
  for (saved in readRDS(test_path("fixtures", "differences-v2.rds"))) {
    found <- saved$result
    attr(found, "druid")$format <- 3L
    for (verb in c(summary, tidy, glance, confint, function(x) name_populations(x, c("a", "b")))) {
      expect_error(verb(found), "later version", class = "druid_error_rules")
    }
    if (is_installed("ggplot2")) expect_error(plot(found), "later version")
    expect_output(print(found), "A tibble")
  }
})

test_that("ensembles of a later format are refused", {
  for (saved in readRDS(test_path("fixtures", "ensembles-v2.rds"))) {
    model <- saved$result
    model$version <- 3L
    for (verb in c(print, summary, tidy, glance)) {
      expect_error(verb(model), class = "druid_error_version")
    }
    for (verb in c(predict, augment, rule_matrix)) {
      expect_error(verb(model, saved$rows), class = "druid_error_version")
    }
    if (is_installed("ggplot2")) expect_error(plot(model), class = "druid_error_version")
  }
})
