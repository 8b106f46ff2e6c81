test_that("labels show as typed once pandoc has read them", {
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available("2.0"))
  as_plain <- function(markdown) {
    input <- withr::local_tempfile(lines = markdown)
    output <- withr::local_tempfile()
    from <- rmarkdown::from_rmarkdown()
    rmarkdown::pandoc_convert(input, "plain", from, output, options = "--columns=500")
    paste(readLines(output, encoding = "UTF-8"), collapse = "\n")
  }
  rules <- typed_rules()
  table <- as_plain(knitr::knit_print(rules, n = Inf))
  for (text in c(paste("x_1 | y =", typed_labels), "<i>", "b|_c", "z <")) {
    expect_match(table, text, fixed = TRUE)
  }
  text <- as_plain(knitr::knit_print(summary(rules)))
  expect_match(text, "100% of b|_c have x_1 | y = @other", fixed = TRUE)
})

test_that("the template renders", {
  skip_on_cran()
  skip_if_not_installed("rmarkdown")
  skip_if_not_installed("ggplot2")
  skip_if_not(rmarkdown::pandoc_available("2.0"))
  file <- file.path(withr::local_tempdir(), "report.Rmd")
  rmarkdown::draft(file, "compare", package = "druid", edit = FALSE)
  report <- readLines(rmarkdown::render(file, "md_document", quiet = TRUE, envir = new.env()))
  report <- paste(report, collapse = " ")
  expect_match(report, "key differences: survivors.*Sex = Female.*Every column")
})

test_that("every plot draws, with no rule, one or many", {
  skip_if_not_installed("ggplot2")
  withr::local_pdf(NULL)
  data <- tangled_groups(1)
  rules <- druid(data, by = group)
  for (type in c("top", "scatter", "map")) {
    for (some in list(rules[0, ], rules[1, ], rules)) expect_silent(plot(some, type))
  }
  best <- top_rules(rules, 3)
  drawn <- ggplot2::layer_data(ggplot2::autoplot(rules, n = 3))
  expect_setequal(drawn$x, c(best$confidence1, best$confidence2))
  expect_silent(plot(explain_rule(rules, data, rule = 1)))
  expect_silent(plot(explain_rule(rules, data, rule = c(body = "f > 9", head = 'a == "a"'))))
  expect_silent(plot(druid_sweep(data, by = group)))
  expect_silent(plot(druid_sweep(data, by = group, min_support = 1, min_confidence = 1)))
})

test_that("long labels keep the ends that tell them apart", {
  labels <- paste("How satisfied were you with the service in week", 1:2)
  expect_equal(short_labels(labels, 20), paste0("How satis...n week ", 1:2))
})

test_that("plots count only significant rules", {
  skip_if_not_installed("ggplot2")
  rules <- druid(tangled_groups(1), by = group)
  expect_true(all(top_rules(rules, Inf)$p_adjusted < 0.05))
  weak <- rules[rules$p_adjusted >= 0.05, ]
  for (type in c("top", "map")) {
    expect_match(ggplot2::layer_data(ggplot2::autoplot(weak, type))$label, "None is significant")
  }
})

test_that("output does not depend on the session's options for numbers", {
  skip_if_not_installed("ggplot2")
  withr::local_pdf(NULL)
  rules <- titanic_rules()
  why <- explain_rule(rules, titanic_counts, counts = Freq, rule = 1)
  printed <- function() capture.output(rules, summary(rules), why)
  usual <- printed()
  for (unusual in list(list(OutDec = ","), list(scipen = -5))) {
    withr::with_options(unusual, {
      expect_identical(expect_silent(printed()), usual)
      for (type in c("top", "scatter", "map")) expect_silent(plot(rules, type))
      expect_silent(plot(why))
    })
  }
})

test_that("different values read differently", {
  expect_equal(readable_values(1e15 + 1:2, NULL), "1000000000000001, 1000000000000002")
  expect_equal(readable_values(1:3, c(Other = 1, Other = 2, Own = 3)), "Other (1), Other (2), Own")
  expect_equal(format_p(c(0.04999, 0.05)), c("0.049", "0.05"))
})

test_that("a chunk's render.args set the number of rules", {
  skip_if_not_installed("knitr")
  rules <- titanic_rules()
  chunk <- c("```{r, echo = FALSE, render.args = list(n = 2)}", "rules", "```")
  expect_match(knitr::knit(text = chunk, quiet = TRUE, envir = environment()), "shows the first 2")
})

saved_findings <- function(name) {
  readRDS(testthat::test_path("fixtures", "differences-v2.rds"))[[name]]$result
}

test_that("pandoc keeps the numbers of notes, the widths of columns and the names of functions", {
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available("2.0"))
  as_html <- function(x) {
    input <- withr::local_tempfile(lines = knitr::knit_print(x))
    output <- withr::local_tempfile()
    rmarkdown::pandoc_convert(input, "html", rmarkdown::from_rmarkdown(), output)
    paste(readLines(output), collapse = " ")
  }
  expect_match(as_html(saved_findings("two")[c(1, 3), ]), '<ol start="3"[^>]*> <li>237 rows')
  expect_match(as_html(saved_findings("two")), "raise <code>n</code> to")
  knitr::opts_knit$set(rmarkdown.pandoc.to = "docx")
  withr::defer(knitr::opts_knit$set(rmarkdown.pandoc.to = NULL))
  expect_match(as_html(summary(saved_findings("two"))), "<col [^>]*width")
})

test_that("the words of key differences fit the findings at hand", {
  expect_output(print(summary(saved_findings("two"))), '"In 3": it says where finding 3 holds')
  expect_output(print(saved_findings("many")), "Month = 5 \\(77%\\) stands out")
  expect_equal(format_means(-0.01, 1, "number"), "0.0 (1.0)")

  found <- saved_findings("two")
  attr(found, "druid")$n <- key_options(Inf, 2, 0.05, NULL)$n
  expect_output(print(found, width = 200), "More remain\\.")
})

test_that("a finding with long labels keeps its body's value and its head in four lines", {
  long <- function(word) paste(word, "of the customers who answered the survey in the spring")
  found <- saved_findings("two")
  attr(found, "druid")$variable_labels <- vapply(c("Class", "Sex", "Age"), long, "")
  label <- as.character(finding_axis(found, record_of(found))[[3]])
  expect_lte(length(strsplit(label, "\n")[[1]]), 4)
  expect_match(gsub("\\s+", " ", label), "^3\\. Where Class .* = Adult: Sex .* = Female$")
})
