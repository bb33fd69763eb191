// This file keeps the expected Go code out of ./... and of the linters.
module golden
