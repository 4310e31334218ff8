project('vector_add', 'c')
executable('vector_add', 'vector_add.c', dependencies: dependency('gpuproxy'))
