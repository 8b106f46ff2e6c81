library(testthat)
library(druid)

test_check("druid")
