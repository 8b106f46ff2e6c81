#' @keywords internal
#' @aliases druid-package NULL
#' @import rlang
#' @importFrom Rcpp sourceCpp
#' @importFrom tibble as_tibble
#' @importFrom tidyselect everything
#' @useDynLib druid, .registration = TRUE
"_PACKAGE"
