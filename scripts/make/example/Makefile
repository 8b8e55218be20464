# Put some raw profiles into "test runs", and run make.
include ../profuse.mk

$(call profuse_merge,out/app.profdata,test\ runs,--sparse --max-skipped=10%)
