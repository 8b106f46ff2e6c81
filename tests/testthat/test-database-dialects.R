# Words that are not SQL's own, outside quotes. An engine such as Snowflake would upper-case them.
bare_words <- function(sql) {
  bare <- gsub("`[^`]*`|\"[^\"]*\"|'([^']|'')*'|\\b[0-9.]+e[-+]?[0-9]+", "", sql)
  unique(unlist(regmatches(bare, gregexpr("\\w*[a-z]\\w*", bare))))
}

test_that("every alias in every query is quoted", {
  con <- local_sqlite()
  table <- put_table(con, transform(shoppers(), n = big %% 3))
  many <- put_table(con, orders())
  sent <- new.env()
  record <- bquote(assign("sql", c(.(sent)$sql, statement), .(sent)))
  where <- asNamespace("DBI")
  suppressMessages(trace("dbSendQuery", record, print = FALSE, where = where))
  withr::defer(suppressMessages(untrace("dbSendQuery", where = where)))
  withr::local_options(druid.max_rows = 3000)
  quietly({
    druid(table, by = side, counts = n, max_length = 1)
    key_differences(many, by = side, weights = w)
    dplyr::collect(augment(rule_ensemble(side ~ spend + plan, table), table))
  })
  expect_gt(length(sent$sql), 20)
  expect_identical(bare_words(sent$sql), character())
})

test_that("the SQL for engines that are not run is in their own dialects", {
  skip_if_not_installed("dbplyr", "2.3.0")
  likes <- list(
    label = character(), flag = logical(), day = .Date(double()), moment = .POSIXct(double()),
    clock = .difftime(double(), "secs"), number = double()
  )
  write_for <- function(class, con = dbplyr::simulate_dbi(class)) {
    db <- database_of(dbplyr::lazy_frame(x = 1, con = con), NULL, NULL)
    values <- vapply(likes, function(like) db$read(db, name_sql(db, "x"), like, "")$sql, "")
    source <- list(db = db, names = "x", from = name_sql(db, "t"), is_weighted = FALSE)
    sql <- c(
      values, first = gsub("\\s+", " ", first_rows_sql(db, "*", source$from, 5)),
      group = first_grouping_sql(source), draw = draw_sql(db),
      far = compare_sql(db, name_sql(db, "x"), "<", Inf), text = text_sql(db, "it's")
    )
    expect_identical(bare_words(sql), character())
    writeLines(paste0(names(sql), ": ", gsub("[`\"]", "`", sql)))
  }
  expect_snapshot({
    write_for(con = dbplyr::simulate_mssql())
    write_for("Snowflake")
    write_for("BigQueryConnection")
  })
})
