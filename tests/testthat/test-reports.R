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
  expect_match(paste(report, collapse = " "), "of survivors have.*kept their direction")
})

test_that("every plot draws, with no rule, one or many", {
  skip_if_not_installed("ggplot2")
  withr::local_pdf(NULL)
  data <- tangled_groups(1)
  rules <- druid(data, by = group)
  for (type in c("top", "scatter", "map")) {
    for (some in list(rules[0, ], rules[1, ], rules)) expect_silent(plot(some, type))
  }
  best <- best_rules(rules, 3)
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
