# Writes OUTPUT: the text FILES as the array SYMBOL of struct TYPE, which HEADER declares. So the command needs no
# data files.
set(rows "")
foreach(path ${FILES})
  get_filename_component(name ${path} NAME)
  file(READ ${path} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND rows "    {\"${name}\", \"${escaped}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"\n\nconst struct ${TYPE} ${SYMBOL}[] = {\n${rows}    {0},\n};\n")
