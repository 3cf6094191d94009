throng_script_test(design_abi abi.mjs LABELS heavy)
throng_script_test(design_includes includes.mjs)
throng_script_test(design_links links.mjs)
