<abi-corpus version='2.1'>
  <elf-variable-symbols>
    <elf-symbol name='layout_of_gp_area' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_arg' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_binding_info' size='288' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_buffer_desc' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_buffer_info' size='16' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_constant' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_constant_info' size='272' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_device_info' size='904' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_entry_info' size='260' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_event_info' size='48' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_format' size='12' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_header' size='16' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_image_desc' size='48' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_image_info' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_kernel_desc' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_kernel_info' size='32' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_layout' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_module_desc' size='40' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_module_info' size='12' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_native' size='64' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_pointer_info' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_queue_desc' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_sampler' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_schedule' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_gp_shared_memory' size='24' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_acquire_external' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_arg_buffer' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_arg_bytes' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_arg_image' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_arg_local' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_arg_null' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_arg_pointer' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_arg_range' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_arg_sampler' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_buffer_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_buffer_get_info' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_buffer_host_pointer' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_buffer_import' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_buffer_set_content_size' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_call' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_clock' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_constant_float' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_constant_int' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_constant_named_float' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_constant_named_int' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_copy' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_copy_buffer_to_image' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_copy_image' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_copy_image_to_buffer' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_copy_rect' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_device_count' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_device_describe' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_device_get_info' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_device_join_schedule' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_device_open' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_event_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_event_export' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_event_get_info' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_event_import' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_event_on_complete' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_event_signal' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_event_wait' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_event_wait_all' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_event_wait_any' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_export_memory' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_fill' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_fill_image' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_fill_rect' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_free' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_get_migrated_bytes' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_get_native' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_graph_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_graph_recorder' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_graph_update' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_group_add' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_group_begin' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_group_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_group_end' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_group_finish' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_group_record' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_host_register' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_host_unregister' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_image_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_image_get_info' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_image_import' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_image_query' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_image_view' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_kernel_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_kernel_get_binding' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_kernel_get_info' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_last_error' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_launch' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_launch_indirect' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_malloc' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_map' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_map_image' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_memcpy' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_memcpy_async' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_migrate' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_module_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_module_get_binary' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_module_get_constant' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_module_get_entry' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_module_get_info' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_module_get_log' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_module_link' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_module_load' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_pointer_get_buffer' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_pointer_get_device' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_pointer_get_info' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_queue_create' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_queue_create_timed' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_queue_finish' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_queue_record' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_queue_resume' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_queue_set_schedule' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_queue_suspend' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_queue_wait' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_read' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_read_async' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_read_image' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_read_image_async' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_read_rect' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_read_rect_async' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_release' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_release_external' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_replay' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_retain' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_status_name' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_trace_label' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_trace_name' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_unmap' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_unmap_image' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_version' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_wait_value' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_write' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_write_async' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_write_image' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_write_image_async' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_write_rect' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_write_rect_async' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='type_of_gp_write_value' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ACCESS_READ' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ACCESS_WRITE' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ADDRESS_BORDER' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ADDRESS_CLAMP_TO_EDGE' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ADDRESS_MIRRORED_REPEAT' size='104' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ADDRESS_MIRROR_ONCE' size='105' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ADDRESS_REPEAT' size='103' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ARG_BUFFER' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ARG_BYTES' size='103' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ARG_IMAGE' size='107' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ARG_LOCAL' size='104' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ARG_NULL' size='105' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ARG_POINTER' size='106' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ARG_RANGE' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ARG_SAMPLER' size='108' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_BINDING_COMBINED_IMAGE' size='109' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_BINDING_LOCAL' size='103' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_BINDING_OPAQUE' size='105' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_BINDING_SAMPLED_IMAGE' size='107' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_BINDING_SAMPLER' size='108' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_BINDING_STORAGE' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_BINDING_STORAGE_IMAGE' size='106' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_BINDING_UNIFORM' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_BINDING_VALUE' size='104' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_CHANNELS_ALPHA' size='105' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_CHANNELS_BGRA' size='104' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_CHANNELS_DEPTH' size='107' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_CHANNELS_LUMINANCE' size='106' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_CHANNELS_R' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_CHANNELS_RG' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_CHANNELS_RGB10A2' size='109' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_CHANNELS_RGB565' size='108' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_CHANNELS_RGBA' size='103' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_DEVICE_CPU' size='103' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_DEVICE_DISCRETE_GPU' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_DEVICE_INTEGRATED_GPU' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_DEVICE_OTHER' size='104' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ENCODING_FLOAT' size='105' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ENCODING_SINT' size='104' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ENCODING_SNORM' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ENCODING_SRGB' size='106' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ENCODING_UINT' size='103' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ENCODING_UNORM' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_ABANDONED' size='79' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_ARGUMENT_SIZE' size='92' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_BUILD_FAILED' size='89' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_DEVICE_LOST' size='80' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_FORKED' size='78' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_INTERNAL' size='77' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_INVALID_MODULE' size='91' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_INVALID_VALUE' size='99' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_IO' size='82' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_LIMIT' size='86' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_MISSING_ARGUMENT' size='93' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_NOT_COMPUTE' size='90' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_NOT_FOUND' size='88' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_NO_DEVICE' size='83' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_NO_DRIVER' size='84' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_NULL_HANDLE' size='98' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_OUT_OF_MEMORY' size='85' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_OUT_OF_RANGE' size='94' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_RELEASED_HANDLE' size='97' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_TIMEOUT' size='81' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_UNSUPPORTED' size='87' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_WRONG_DEVICE' size='95' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_ERROR_WRONG_HANDLE_TYPE' size='96' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_EVENT_FD_POLLABLE' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_EVENT_FD_SEMAPHORE' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_EXPORTABLE' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FEATURE_COOPERATIVE_MATRIX' size='2148' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FEATURE_FLOAT16' size='108' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FEATURE_FLOAT64' size='116' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FEATURE_FLOAT_ATOMICS' size='612' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FEATURE_INT16' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FEATURE_INT64' size='104' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FEATURE_INT64_ATOMICS' size='356' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FEATURE_INT8' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FEATURE_INTEGER_DOT_PRODUCT' size='4196' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FEATURE_MEMORY_MODEL' size='1124' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FEATURE_STORAGE16' size='164' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FEATURE_STORAGE8' size='132' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FEATURE_SUBGROUPS' size='228' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FILTER_LINEAR' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FILTER_NEAREST' size='100' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FORMAT_CODE_OBJECT' size='106' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FORMAT_DEFAULT' size='100' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FORMAT_KERNEL_SPIRV' size='105' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FORMAT_OPENCL_BINARY' size='104' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FORMAT_OPENCL_C' size='103' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FORMAT_SPIRV' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_FORMAT_WGSL' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_GLOBAL_OFFSET' size='97' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_GROUP_ORDERED' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_IMAGE_1D' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_IMAGE_1D_ARRAY' size='103' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_IMAGE_1D_BUFFER' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_IMAGE_2D' size='104' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_IMAGE_2D_ARRAY' size='105' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_IMAGE_3D' size='106' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_MAP_DISCARD' size='103' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_MAP_READ' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_MAP_WRITE' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_MEMORY_DEVICE' size='100' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_MEMORY_HOST' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_MEMORY_SHARED' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_MODULE_COMPILE_ONLY' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_MODULE_UNCHECKED' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_NO_ID' size='99' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_OK' size='100' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_PUSH' size='99' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_SHARED_DEDICATED' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_SHARED_TILED' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_STAGE_COMPLETE' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_STAGE_QUEUED' size='100' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_STAGE_SUBMITTED' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_TYPE_BOOL' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_TYPE_FLOAT' size='104' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_TYPE_INT' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_TYPE_UINT' size='103' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_WAIT_AND' size='102' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_WAIT_AT_LEAST' size='101' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_WAIT_EQUAL' size='100' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_WAIT_NOR' size='103' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='value_of_GP_WORKGROUP_SIZE' size='98' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='&lt;stdin&gt;' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='800' id='04f09ed4'>
      <subrange length='100' type-id='f0981eeb' id='4196563c'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='808' id='48ed3849'>
      <subrange length='101' type-id='f0981eeb' id='8592efb1'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='816' id='08ea94f2'>
      <subrange length='102' type-id='f0981eeb' id='8590b11a'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='824' id='04e8500f'>
      <subrange length='103' type-id='f0981eeb' id='418e0777'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='832' id='04f99930'>
      <subrange length='104' type-id='f0981eeb' id='419f5098'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='840' id='48f7c5a5'>
      <subrange length='105' type-id='f0981eeb' id='459d184d'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='848' id='48f5870e'>
      <subrange length='106' type-id='f0981eeb' id='859b3e76'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='856' id='04f2dd6b'>
      <subrange length='107' type-id='f0981eeb' id='419894d3'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='864' id='44dbe8dc'>
      <subrange length='108' type-id='f0981eeb' id='81aa42b4'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='872' id='08d94bd1'>
      <subrange length='109' type-id='f0981eeb' id='45a7a5a9'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='8992' id='0f7e0c79'>
      <subrange length='1124' type-id='f0981eeb' id='acdbc8d1'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='928' id='dc673795'>
      <subrange length='116' type-id='f0981eeb' id='17cfba7d'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='1056' id='b1823d3b'>
      <subrange length='132' type-id='f0981eeb' id='ee27f4a3'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='1312' id='969e1ce2'>
      <subrange length='164' type-id='f0981eeb' id='d2069fca'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='17184' id='62edc61e'>
      <subrange length='2148' type-id='f0981eeb' id='c6601f66'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='1824' id='8a80f475'>
      <subrange length='228' type-id='f0981eeb' id='302cae6d'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='2048' id='d1617432'>
      <subrange length='256' type-id='f0981eeb' id='36e5b9fa'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='256' id='16dc656a'>
      <subrange length='32' type-id='f0981eeb' id='ae5bde82'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='2848' id='514c6323'>
      <subrange length='356' type-id='f0981eeb' id='b7205acb'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='33568' id='0a9d7ecd'>
      <subrange length='4196' type-id='f0981eeb' id='359c8555'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='4896' id='47204cf6'>
      <subrange length='612' type-id='f0981eeb' id='cf7e777e'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='616' id='c66b81ff'>
      <subrange length='77' type-id='f0981eeb' id='1ed818f7'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='624' id='c6694368'>
      <subrange length='78' type-id='f0981eeb' id='5efd4e90'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='632' id='8a66a65d'>
      <subrange length='79' type-id='f0981eeb' id='22fab185'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='640' id='aa5ff375'>
      <subrange length='80' type-id='f0981eeb' id='b4129fbd'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='648' id='a6622bc0'>
      <subrange length='81' type-id='f0981eeb' id='70147348'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='656' id='e65a41bb'>
      <subrange length='82' type-id='f0981eeb' id='700db783'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='664' id='ea5c869e'>
      <subrange length='83' type-id='f0981eeb' id='740ffc66'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='672' id='ea55cad9'>
      <subrange length='84' type-id='f0981eeb' id='b4081261'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='680' id='a6579e64'>
      <subrange length='85' type-id='f0981eeb' id='b00a4aac'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='688' id='a650e29f'>
      <subrange length='86' type-id='f0981eeb' id='70032a27'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='696' id='ea538c42'>
      <subrange length='87' type-id='f0981eeb' id='74056f0a'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='704' id='ea4b3d7d'>
      <subrange length='88' type-id='f0981eeb' id='7425c2b5'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='712' id='a64ea408'>
      <subrange length='89' type-id='f0981eeb' id='7027fb00'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='720' id='57e524aa'>
      <subrange length='90' type-id='f0981eeb' id='21e71e12'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='728' id='53e2dfc7'>
      <subrange length='91' type-id='f0981eeb' id='1de4d92f'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='736' id='13e936cc'>
      <subrange length='92' type-id='f0981eeb' id='1deb94f4'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='744' id='17e6fe81'>
      <subrange length='93' type-id='f0981eeb' id='e1e8f7e9'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='752' id='57ee1f06'>
      <subrange length='94' type-id='f0981eeb' id='e1f146ae'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='760' id='53ebda23'>
      <subrange length='95' type-id='f0981eeb' id='1dedd38b'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='768' id='53f428e8'>
      <subrange length='96' type-id='f0981eeb' id='1df62250'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='776' id='17f18bdd'>
      <subrange length='97' type-id='f0981eeb' id='e1f38545'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='784' id='17f847a2'>
      <subrange length='98' type-id='f0981eeb' id='21d3965a'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='792' id='53f6677f'>
      <subrange length='99' type-id='f0981eeb' id='ddd0ecb7'/>
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='gp_area' size-in-bits='192' is-struct='yes' visibility='default' id='70a3bea2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='origin' type-id='6f7eb9e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='extent' type-id='6f7eb9e8' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_arg' size-in-bits='256' is-struct='yes' visibility='default' id='687f779d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='slot' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='object' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_binding_info' size-in-bits='2304' is-struct='yes' visibility='default' id='aacf657d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='slot' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='min_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='access' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='name' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2272'>
        <var-decl name='image_kind' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_buffer_desc' size-in-bits='256' is-struct='yes' visibility='default' id='50b66c6f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='placement' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='label' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_buffer_info' size-in-bits='128' is-struct='yes' visibility='default' id='35bb654e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='placement' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_constant' size-in-bits='256' is-struct='yes' visibility='default' id='c36223bb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='id' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='integer' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='real' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_constant_info' size-in-bits='2176' is-struct='yes' visibility='default' id='9b84bcd0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='id' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='bits' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='d1617432' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_device_info' size-in-bits='7232' is-struct='yes' visibility='default' id='d133684e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='selector' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='backend' type-id='16dc656a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2368'>
        <var-decl name='name' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4416'>
        <var-decl name='driver' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6464'>
        <var-decl name='features' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6528'>
        <var-decl name='memory_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6592'>
        <var-decl name='max_storage_range' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6656'>
        <var-decl name='max_uniform_range' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6720'>
        <var-decl name='storage_alignment' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6752'>
        <var-decl name='uniform_alignment' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6784'>
        <var-decl name='max_storage_bindings' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6816'>
        <var-decl name='max_uniform_bindings' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6848'>
        <var-decl name='max_push_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6880'>
        <var-decl name='max_shared_memory' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='6912'>
        <var-decl name='max_workgroup_size' type-id='6f7eb9e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='7008'>
        <var-decl name='max_workgroup_invocations' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='7040'>
        <var-decl name='subgroup_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='7072'>
        <var-decl name='vendor_id' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='7104'>
        <var-decl name='native_alignment' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='7136'>
        <var-decl name='compute_units' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='7168'>
        <var-decl name='max_allocation' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_entry_info' size-in-bits='2080' is-struct='yes' visibility='default' id='f19783ea'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='name' type-id='d1617432' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_event_info' size-in-bits='384' is-struct='yes' visibility='default' id='82f7f826'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='stage' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='status' type-id='0cb9f26e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='queued_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='submitted_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='start_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='end_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_format' size-in-bits='96' is-struct='yes' visibility='default' id='38478a38'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='channels' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='encoding' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='bits' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_header' size-in-bits='128' is-struct='yes' visibility='default' id='bf006386'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='text' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_image_desc' size-in-bits='384' is-struct='yes' visibility='default' id='971cd6dc'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='format' type-id='38478a38' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='size' type-id='6f7eb9e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='buffer' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_image_info' size-in-bits='320' is-struct='yes' visibility='default' id='9d2b14c9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='format' type-id='38478a38' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='size' type-id='6f7eb9e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='texel_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='is_hardware' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_kernel_desc' size-in-bits='256' is-struct='yes' visibility='default' id='102cb2a6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='workgroup_size' type-id='6f7eb9e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='constants' type-id='72500b3e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='constant_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_kernel_info' size-in-bits='256' is-struct='yes' visibility='default' id='6fc1378f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='workgroup_size' type-id='6f7eb9e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='binding_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='push_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='shared_memory' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_layout' size-in-bits='320' is-struct='yes' visibility='default' id='980b1e95'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='origin' type-id='c5bff621' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='row_pitch' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='slice_pitch' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_module_desc' size-in-bits='320' is-struct='yes' visibility='default' id='3039364d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='format' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='options' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='headers' type-id='4eed43c1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='header_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_module_info' size-in-bits='96' is-struct='yes' visibility='default' id='6dbf89f0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='entry_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='constant_count' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_native' size-in-bits='512' is-struct='yes' visibility='default' id='9baa64bc'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='queue_family' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='platform' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='device' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='context' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='object' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='uuid' type-id='fa9986a5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_pointer_info' size-in-bits='192' is-struct='yes' visibility='default' id='9b567401'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='placement' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='base' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_queue_desc' size-in-bits='64' is-struct='yes' visibility='default' id='c7c0a536'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='priority' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_sampler' size-in-bits='192' is-struct='yes' visibility='default' id='1a51de1d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='filter' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='address' type-id='6f7eb9e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='unnormalized' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_schedule' size-in-bits='192' is-struct='yes' visibility='default' id='b9872c6e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='priority' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='deadline_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='share' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gp_shared_memory' size-in-bits='192' is-struct='yes' visibility='default' id='5b406294'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='fd' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint32_t' type-id='f0981eec' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='gp_area' type-id='70a3bea2' id='7505cd75'/>
    <typedef-decl name='gp_arg' type-id='687f779d' id='cf627690'/>
    <typedef-decl name='gp_binding_info' type-id='aacf657d' id='c90db236'/>
    <typedef-decl name='gp_buffer_desc' type-id='50b66c6f' id='a1c9cc0e'/>
    <typedef-decl name='gp_buffer_info' type-id='35bb654e' id='8467f327'/>
    <typedef-decl name='gp_constant' type-id='c36223bb' id='df80b850'/>
    <typedef-decl name='gp_constant_info' type-id='9b84bcd0' id='886e8a8d'/>
    <typedef-decl name='gp_device_info' type-id='d133684e' id='14dbb797'/>
    <typedef-decl name='gp_entry_info' type-id='f19783ea' id='a123c235'/>
    <typedef-decl name='gp_event_callback' type-id='f1eb0faf' id='f3e56d2a'/>
    <typedef-decl name='gp_event_info' type-id='82f7f826' id='faedd921'/>
    <typedef-decl name='gp_format' type-id='38478a38' id='2cd1f2d7'/>
    <typedef-decl name='gp_header' type-id='bf006386' id='85289ee1'/>
    <typedef-decl name='gp_host_function' type-id='b9b212f5' id='5447852b'/>
    <typedef-decl name='gp_image_desc' type-id='971cd6dc' id='ac6ccf8b'/>
    <typedef-decl name='gp_image_info' type-id='9d2b14c9' id='736cfaf2'/>
    <typedef-decl name='gp_kernel_desc' type-id='102cb2a6' id='3af04da3'/>
    <typedef-decl name='gp_kernel_info' type-id='6fc1378f' id='1104107a'/>
    <typedef-decl name='gp_layout' type-id='980b1e95' id='17cf26ca'/>
    <typedef-decl name='gp_module_desc' type-id='3039364d' id='dfdbdd74'/>
    <typedef-decl name='gp_module_info' type-id='6dbf89f0' id='1bdce531'/>
    <typedef-decl name='gp_native' type-id='9baa64bc' id='b34bd3df'/>
    <typedef-decl name='gp_pointer_info' type-id='9b567401' id='b0484ca6'/>
    <typedef-decl name='gp_queue_desc' type-id='c7c0a536' id='7379241d'/>
    <typedef-decl name='gp_sampler' type-id='1a51de1d' id='d3295a94'/>
    <typedef-decl name='gp_schedule' type-id='b9872c6e' id='feddb2c9'/>
    <typedef-decl name='gp_shared_memory' type-id='5b406294' id='beefbfa5'/>
    <typedef-decl name='gp_status' type-id='3ff5601b' id='0cb9f26e'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <array-type-def dimensions='1' type-id='8f92235e' size-in-bits='96' id='6f7eb9e8'>
      <subrange length='3' type-id='f0981eeb' id='56f209d2'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='192' id='c5bff621'>
      <subrange length='3' type-id='f0981eeb' id='56f209d2'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='b96825af' size-in-bits='128' id='fa9986a5'>
      <subrange length='16' type-id='f0981eeb' id='848d0938'/>
    </array-type-def>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <pointer-type-def type-id='403dbc71' size-in-bits='64' id='e5f872ed'/>
    <pointer-type-def type-id='cacf0f16' size-in-bits='64' id='36b5e028'/>
    <qualified-type-def type-id='a0eb0f08' const='yes' id='c80c3491'/>
    <pointer-type-def type-id='c80c3491' size-in-bits='64' id='a6370261'/>
    <qualified-type-def type-id='70a3bea2' const='yes' id='149cd185'/>
    <pointer-type-def type-id='149cd185' size-in-bits='64' id='21de167d'/>
    <qualified-type-def type-id='687f779d' const='yes' id='56a62cc0'/>
    <pointer-type-def type-id='56a62cc0' size-in-bits='64' id='5198b45e'/>
    <qualified-type-def type-id='50b66c6f' const='yes' id='b1598cde'/>
    <pointer-type-def type-id='b1598cde' size-in-bits='64' id='23f8e41c'/>
    <qualified-type-def type-id='c36223bb' const='yes' id='293b46a0'/>
    <pointer-type-def type-id='293b46a0' size-in-bits='64' id='72500b3e'/>
    <qualified-type-def type-id='bf006386' const='yes' id='0e4349f1'/>
    <pointer-type-def type-id='0e4349f1' size-in-bits='64' id='4eed43c1'/>
    <qualified-type-def type-id='971cd6dc' const='yes' id='58df3a3b'/>
    <pointer-type-def type-id='58df3a3b' size-in-bits='64' id='f86868c3'/>
    <qualified-type-def type-id='102cb2a6' const='yes' id='72d1e0d3'/>
    <pointer-type-def type-id='72d1e0d3' size-in-bits='64' id='b96527fb'/>
    <qualified-type-def type-id='980b1e95' const='yes' id='ecf91e9a'/>
    <pointer-type-def type-id='ecf91e9a' size-in-bits='64' id='bc2b4f10'/>
    <qualified-type-def type-id='3039364d' const='yes' id='6f88eee4'/>
    <pointer-type-def type-id='6f88eee4' size-in-bits='64' id='628fee4a'/>
    <qualified-type-def type-id='c7c0a536' const='yes' id='bbd62a6d'/>
    <pointer-type-def type-id='bbd62a6d' size-in-bits='64' id='f9248dc5'/>
    <qualified-type-def type-id='1a51de1d' const='yes' id='8a6d5a04'/>
    <pointer-type-def type-id='8a6d5a04' size-in-bits='64' id='1824f66a'/>
    <qualified-type-def type-id='b9872c6e' const='yes' id='bc754ff9'/>
    <pointer-type-def type-id='bc754ff9' size-in-bits='64' id='7faca929'/>
    <qualified-type-def type-id='5b406294' const='yes' id='66ab8655'/>
    <pointer-type-def type-id='66ab8655' size-in-bits='64' id='1f04b9ed'/>
    <qualified-type-def type-id='8f92235e' const='yes' id='b9930aae'/>
    <pointer-type-def type-id='b9930aae' size-in-bits='64' id='a6798dcc'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <pointer-type-def type-id='aacf657d' size-in-bits='64' id='fc3022ad'/>
    <pointer-type-def type-id='888def25' size-in-bits='64' id='d2062a15'/>
    <pointer-type-def type-id='d2062a15' size-in-bits='64' id='deb4812d'/>
    <pointer-type-def type-id='35bb654e' size-in-bits='64' id='f9e60b74'/>
    <pointer-type-def type-id='9b84bcd0' size-in-bits='64' id='3640dea6'/>
    <pointer-type-def type-id='c8d8b025' size-in-bits='64' id='d856dc65'/>
    <pointer-type-def type-id='d856dc65' size-in-bits='64' id='dfbcd05d'/>
    <pointer-type-def type-id='d133684e' size-in-bits='64' id='8af95a84'/>
    <pointer-type-def type-id='f19783ea' size-in-bits='64' id='1b9cc898'/>
    <pointer-type-def type-id='296f552d' size-in-bits='64' id='d0fade7d'/>
    <qualified-type-def type-id='d0fade7d' const='yes' id='79e94052'/>
    <pointer-type-def type-id='79e94052' size-in-bits='64' id='62307ce8'/>
    <pointer-type-def type-id='d0fade7d' size-in-bits='64' id='51ec02f5'/>
    <pointer-type-def type-id='82f7f826' size-in-bits='64' id='e1fc3d0c'/>
    <pointer-type-def type-id='747b551d' size-in-bits='64' id='57d86bad'/>
    <pointer-type-def type-id='57d86bad' size-in-bits='64' id='d0b14585'/>
    <pointer-type-def type-id='7de502d6' size-in-bits='64' id='9ec50bcc'/>
    <pointer-type-def type-id='9ec50bcc' size-in-bits='64' id='d631bb12'/>
    <pointer-type-def type-id='71132434' size-in-bits='64' id='de45c4a2'/>
    <pointer-type-def type-id='de45c4a2' size-in-bits='64' id='6fd46218'/>
    <pointer-type-def type-id='9d2b14c9' size-in-bits='64' id='d68a9731'/>
    <pointer-type-def type-id='f4485136' size-in-bits='64' id='70793efc'/>
    <pointer-type-def type-id='70793efc' size-in-bits='64' id='e4ddeae2'/>
    <pointer-type-def type-id='6fc1378f' size-in-bits='64' id='3c08cd57'/>
    <pointer-type-def type-id='980b1e95' size-in-bits='64' id='3f12f1f5'/>
    <pointer-type-def type-id='7656871b' size-in-bits='64' id='17e2852b'/>
    <qualified-type-def type-id='17e2852b' const='yes' id='c9ad2e60'/>
    <pointer-type-def type-id='c9ad2e60' size-in-bits='64' id='c59fde7e'/>
    <pointer-type-def type-id='17e2852b' size-in-bits='64' id='9a976093'/>
    <pointer-type-def type-id='6dbf89f0' size-in-bits='64' id='3ba6d806'/>
    <pointer-type-def type-id='9baa64bc' size-in-bits='64' id='67033b9a'/>
    <pointer-type-def type-id='9b567401' size-in-bits='64' id='9369a299'/>
    <pointer-type-def type-id='a3f494a6' size-in-bits='64' id='e8def76c'/>
    <pointer-type-def type-id='e8def76c' size-in-bits='64' id='dcff4332'/>
    <pointer-type-def type-id='5b406294' size-in-bits='64' id='9619da82'/>
    <pointer-type-def type-id='3ff5601b' size-in-bits='64' id='4aafb922'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <pointer-type-def type-id='d08c508a' size-in-bits='64' id='54b9110c'/>
    <pointer-type-def type-id='3d770ecb' size-in-bits='64' id='422e83cf'/>
    <pointer-type-def type-id='1242e81a' size-in-bits='64' id='46437244'/>
    <pointer-type-def type-id='f90fe922' size-in-bits='64' id='318c6adc'/>
    <pointer-type-def type-id='9cd61537' size-in-bits='64' id='634d3b9b'/>
    <pointer-type-def type-id='0f03a4bc' size-in-bits='64' id='f39175e6'/>
    <pointer-type-def type-id='d7088ef4' size-in-bits='64' id='0a192c7e'/>
    <pointer-type-def type-id='6de0884a' size-in-bits='64' id='51a7257c'/>
    <pointer-type-def type-id='a0c3c598' size-in-bits='64' id='650c29fa'/>
    <pointer-type-def type-id='87496a74' size-in-bits='64' id='74cb3f3e'/>
    <pointer-type-def type-id='a4bfd933' size-in-bits='64' id='60c8d4df'/>
    <pointer-type-def type-id='6edcdd95' size-in-bits='64' id='75bc85c1'/>
    <pointer-type-def type-id='340d2bbe' size-in-bits='64' id='e8df5e60'/>
    <pointer-type-def type-id='8535200f' size-in-bits='64' id='84a6c723'/>
    <pointer-type-def type-id='c9dd5d44' size-in-bits='64' id='ba0fadbe'/>
    <pointer-type-def type-id='2418ad33' size-in-bits='64' id='dcaffc5f'/>
    <pointer-type-def type-id='1dbf75ce' size-in-bits='64' id='e9c54ce8'/>
    <pointer-type-def type-id='266c5437' size-in-bits='64' id='42723bb3'/>
    <pointer-type-def type-id='f8c6e456' size-in-bits='64' id='3094eac8'/>
    <pointer-type-def type-id='5b299784' size-in-bits='64' id='f5a3fa2e'/>
    <pointer-type-def type-id='ce26a20f' size-in-bits='64' id='d33f53d3'/>
    <pointer-type-def type-id='f880ca14' size-in-bits='64' id='69d551de'/>
    <pointer-type-def type-id='389dd2d4' size-in-bits='64' id='0a1ff25e'/>
    <pointer-type-def type-id='1a91d439' size-in-bits='64' id='3fe2673d'/>
    <pointer-type-def type-id='b3360c4d' size-in-bits='64' id='cfe1e6a1'/>
    <pointer-type-def type-id='95168dcc' size-in-bits='64' id='a8dcbf8e'/>
    <pointer-type-def type-id='115748ae' size-in-bits='64' id='0483b5e8'/>
    <pointer-type-def type-id='a15e3d9f' size-in-bits='64' id='f6d0048b'/>
    <pointer-type-def type-id='9341df93' size-in-bits='64' id='0a1d4d9f'/>
    <pointer-type-def type-id='8acfc54a' size-in-bits='64' id='d762b014'/>
    <pointer-type-def type-id='e47604bb' size-in-bits='64' id='5c6b1f37'/>
    <pointer-type-def type-id='b7292186' size-in-bits='64' id='f848df58'/>
    <pointer-type-def type-id='4feed404' size-in-bits='64' id='8705b426'/>
    <pointer-type-def type-id='28077dad' size-in-bits='64' id='19d4e881'/>
    <pointer-type-def type-id='6e6966e0' size-in-bits='64' id='ba259152'/>
    <pointer-type-def type-id='b22a7e65' size-in-bits='64' id='28650539'/>
    <pointer-type-def type-id='905d770c' size-in-bits='64' id='51f29b36'/>
    <pointer-type-def type-id='9a18d0c8' size-in-bits='64' id='a56d4e1a'/>
    <pointer-type-def type-id='58077ba9' size-in-bits='64' id='fc47ff75'/>
    <pointer-type-def type-id='f2813ad2' size-in-bits='64' id='e38e9644'/>
    <pointer-type-def type-id='51055c3b' size-in-bits='64' id='6cb8c9e7'/>
    <pointer-type-def type-id='aa4847b0' size-in-bits='64' id='d14cd7f2'/>
    <pointer-type-def type-id='e0a4b434' size-in-bits='64' id='a0151b96'/>
    <pointer-type-def type-id='204edc8c' size-in-bits='64' id='5c0ee746'/>
    <pointer-type-def type-id='d7d070c7' size-in-bits='64' id='719d026b'/>
    <pointer-type-def type-id='f8422226' size-in-bits='64' id='aa3bccd8'/>
    <pointer-type-def type-id='f7cac4ee' size-in-bits='64' id='d0015d58'/>
    <pointer-type-def type-id='5792d8a8' size-in-bits='64' id='16a2c8ba'/>
    <pointer-type-def type-id='19df4ea0' size-in-bits='64' id='9fab80a2'/>
    <pointer-type-def type-id='2bb6f77b' size-in-bits='64' id='99b138e7'/>
    <pointer-type-def type-id='923a6d93' size-in-bits='64' id='858b0737'/>
    <pointer-type-def type-id='d8b40300' size-in-bits='64' id='48c932f2'/>
    <pointer-type-def type-id='4a024cd6' size-in-bits='64' id='715d2228'/>
    <pointer-type-def type-id='3af50dae' size-in-bits='64' id='2fbf9fe8'/>
    <pointer-type-def type-id='0801fd3d' size-in-bits='64' id='04b02f61'/>
    <pointer-type-def type-id='44fa5db8' size-in-bits='64' id='c2a8ad22'/>
    <pointer-type-def type-id='275ede1d' size-in-bits='64' id='1a4cb2d9'/>
    <pointer-type-def type-id='d3f0ac30' size-in-bits='64' id='8f3fdf62'/>
    <pointer-type-def type-id='24672017' size-in-bits='64' id='ef5d179b'/>
    <pointer-type-def type-id='2c93dfc0' size-in-bits='64' id='3304025a'/>
    <pointer-type-def type-id='7fd53528' size-in-bits='64' id='d2ce157a'/>
    <pointer-type-def type-id='39082ad0' size-in-bits='64' id='069f89da'/>
    <pointer-type-def type-id='e9f6a8f2' size-in-bits='64' id='f9cbf7dc'/>
    <pointer-type-def type-id='66e7bfca' size-in-bits='64' id='59197b9c'/>
    <pointer-type-def type-id='110a2ea2' size-in-bits='64' id='0a97bb04'/>
    <pointer-type-def type-id='1b44a394' size-in-bits='64' id='781026f6'/>
    <pointer-type-def type-id='40088258' size-in-bits='64' id='243c8baa'/>
    <pointer-type-def type-id='e3479cba' size-in-bits='64' id='eb60ec7c'/>
    <pointer-type-def type-id='ac6c9e06' size-in-bits='64' id='0afdc3c0'/>
    <pointer-type-def type-id='f87e918c' size-in-bits='64' id='dd473966'/>
    <pointer-type-def type-id='5446cc04' size-in-bits='64' id='81f3d5b6'/>
    <pointer-type-def type-id='9a9a805c' size-in-bits='64' id='1c7fbac6'/>
    <pointer-type-def type-id='c93b004b' size-in-bits='64' id='61bdd38f'/>
    <pointer-type-def type-id='1d09fc12' size-in-bits='64' id='cdf73c8c'/>
    <pointer-type-def type-id='a89d9489' size-in-bits='64' id='f0e19cf5'/>
    <pointer-type-def type-id='083fd75e' size-in-bits='64' id='3d4f2030'/>
    <pointer-type-def type-id='bccb4021' size-in-bits='64' id='2c80a5b5'/>
    <pointer-type-def type-id='f1f57175' size-in-bits='64' id='4e10d9c9'/>
    <pointer-type-def type-id='acaa71ac' size-in-bits='64' id='c1fe85fe'/>
    <pointer-type-def type-id='a76dd278' size-in-bits='64' id='674d7b0a'/>
    <pointer-type-def type-id='0aea23e6' size-in-bits='64' id='6550e888'/>
    <pointer-type-def type-id='1298f022' size-in-bits='64' id='823f76ec'/>
    <pointer-type-def type-id='289cefd2' size-in-bits='64' id='e20f505c'/>
    <pointer-type-def type-id='3b11c2de' size-in-bits='64' id='9dabda90'/>
    <pointer-type-def type-id='7470042e' size-in-bits='64' id='5f0f6e40'/>
    <pointer-type-def type-id='7876aa71' size-in-bits='64' id='e5a07005'/>
    <pointer-type-def type-id='9efbfb11' size-in-bits='64' id='b9b212f5'/>
    <pointer-type-def type-id='a0ff617b' size-in-bits='64' id='4c094a07'/>
    <pointer-type-def type-id='23f196a3' size-in-bits='64' id='1ccecfff'/>
    <pointer-type-def type-id='bc50532c' size-in-bits='64' id='788e2c1e'/>
    <pointer-type-def type-id='41091495' size-in-bits='64' id='06f564b9'/>
    <pointer-type-def type-id='abb48426' size-in-bits='64' id='4496d8b0'/>
    <pointer-type-def type-id='cf9d3016' size-in-bits='64' id='c15c3050'/>
    <pointer-type-def type-id='ae2eaa42' size-in-bits='64' id='0838a534'/>
    <pointer-type-def type-id='8f92235e' size-in-bits='64' id='90421557'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='7b5ced03' size-in-bits='64' id='f1eb0faf'/>
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='eaa32e2f' size-in-bits='64' id='63e171df'/>
    <class-decl name='gp_buffer' is-struct='yes' visibility='default' is-declaration-only='yes' id='888def25'/>
    <class-decl name='gp_device' is-struct='yes' visibility='default' is-declaration-only='yes' id='c8d8b025'/>
    <class-decl name='gp_event' is-struct='yes' visibility='default' is-declaration-only='yes' id='296f552d'/>
    <class-decl name='gp_graph' is-struct='yes' visibility='default' is-declaration-only='yes' id='747b551d'/>
    <class-decl name='gp_group' is-struct='yes' visibility='default' is-declaration-only='yes' id='7de502d6'/>
    <class-decl name='gp_image' is-struct='yes' visibility='default' is-declaration-only='yes' id='71132434'/>
    <class-decl name='gp_kernel' is-struct='yes' visibility='default' is-declaration-only='yes' id='f4485136'/>
    <class-decl name='gp_module' is-struct='yes' visibility='default' is-declaration-only='yes' id='7656871b'/>
    <class-decl name='gp_queue' is-struct='yes' visibility='default' is-declaration-only='yes' id='a3f494a6'/>
    <type-decl name='void' id='48b5725f'/>
    <var-decl name='type_of_gp_acquire_external' type-id='823f76ec' mangled-name='type_of_gp_acquire_external' visibility='default' elf-symbol-id='type_of_gp_acquire_external'/>
    <var-decl name='type_of_gp_arg_buffer' type-id='46437244' mangled-name='type_of_gp_arg_buffer' visibility='default' elf-symbol-id='type_of_gp_arg_buffer'/>
    <var-decl name='type_of_gp_arg_bytes' type-id='51a7257c' mangled-name='type_of_gp_arg_bytes' visibility='default' elf-symbol-id='type_of_gp_arg_bytes'/>
    <var-decl name='type_of_gp_arg_image' type-id='634d3b9b' mangled-name='type_of_gp_arg_image' visibility='default' elf-symbol-id='type_of_gp_arg_image'/>
    <var-decl name='type_of_gp_arg_local' type-id='f39175e6' mangled-name='type_of_gp_arg_local' visibility='default' elf-symbol-id='type_of_gp_arg_local'/>
    <var-decl name='type_of_gp_arg_null' type-id='54b9110c' mangled-name='type_of_gp_arg_null' visibility='default' elf-symbol-id='type_of_gp_arg_null'/>
    <var-decl name='type_of_gp_arg_pointer' type-id='0a192c7e' mangled-name='type_of_gp_arg_pointer' visibility='default' elf-symbol-id='type_of_gp_arg_pointer'/>
    <var-decl name='type_of_gp_arg_range' type-id='318c6adc' mangled-name='type_of_gp_arg_range' visibility='default' elf-symbol-id='type_of_gp_arg_range'/>
    <var-decl name='type_of_gp_arg_sampler' type-id='422e83cf' mangled-name='type_of_gp_arg_sampler' visibility='default' elf-symbol-id='type_of_gp_arg_sampler'/>
    <var-decl name='type_of_gp_buffer_create' type-id='0483b5e8' mangled-name='type_of_gp_buffer_create' visibility='default' elf-symbol-id='type_of_gp_buffer_create'/>
    <var-decl name='type_of_gp_buffer_get_info' type-id='ba0fadbe' mangled-name='type_of_gp_buffer_get_info' visibility='default' elf-symbol-id='type_of_gp_buffer_get_info'/>
    <var-decl name='type_of_gp_buffer_host_pointer' type-id='dcaffc5f' mangled-name='type_of_gp_buffer_host_pointer' visibility='default' elf-symbol-id='type_of_gp_buffer_host_pointer'/>
    <var-decl name='type_of_gp_buffer_import' type-id='f6d0048b' mangled-name='type_of_gp_buffer_import' visibility='default' elf-symbol-id='type_of_gp_buffer_import'/>
    <var-decl name='type_of_gp_buffer_set_content_size' type-id='84a6c723' mangled-name='type_of_gp_buffer_set_content_size' visibility='default' elf-symbol-id='type_of_gp_buffer_set_content_size'/>
    <var-decl name='type_of_gp_call' type-id='6550e888' mangled-name='type_of_gp_call' visibility='default' elf-symbol-id='type_of_gp_call'/>
    <var-decl name='type_of_gp_clock' type-id='0838a534' mangled-name='type_of_gp_clock' visibility='default' elf-symbol-id='type_of_gp_clock'/>
    <var-decl name='type_of_gp_constant_float' type-id='60c8d4df' mangled-name='type_of_gp_constant_float' visibility='default' elf-symbol-id='type_of_gp_constant_float'/>
    <var-decl name='type_of_gp_constant_int' type-id='75bc85c1' mangled-name='type_of_gp_constant_int' visibility='default' elf-symbol-id='type_of_gp_constant_int'/>
    <var-decl name='type_of_gp_constant_named_float' type-id='650c29fa' mangled-name='type_of_gp_constant_named_float' visibility='default' elf-symbol-id='type_of_gp_constant_named_float'/>
    <var-decl name='type_of_gp_constant_named_int' type-id='74cb3f3e' mangled-name='type_of_gp_constant_named_int' visibility='default' elf-symbol-id='type_of_gp_constant_named_int'/>
    <var-decl name='type_of_gp_copy' type-id='f9cbf7dc' mangled-name='type_of_gp_copy' visibility='default' elf-symbol-id='type_of_gp_copy'/>
    <var-decl name='type_of_gp_copy_buffer_to_image' type-id='cdf73c8c' mangled-name='type_of_gp_copy_buffer_to_image' visibility='default' elf-symbol-id='type_of_gp_copy_buffer_to_image'/>
    <var-decl name='type_of_gp_copy_image' type-id='2c80a5b5' mangled-name='type_of_gp_copy_image' visibility='default' elf-symbol-id='type_of_gp_copy_image'/>
    <var-decl name='type_of_gp_copy_image_to_buffer' type-id='d2ce157a' mangled-name='type_of_gp_copy_image_to_buffer' visibility='default' elf-symbol-id='type_of_gp_copy_image_to_buffer'/>
    <var-decl name='type_of_gp_copy_rect' type-id='3304025a' mangled-name='type_of_gp_copy_rect' visibility='default' elf-symbol-id='type_of_gp_copy_rect'/>
    <var-decl name='type_of_gp_device_count' type-id='e5a07005' mangled-name='type_of_gp_device_count' visibility='default' elf-symbol-id='type_of_gp_device_count'/>
    <var-decl name='type_of_gp_device_describe' type-id='9dabda90' mangled-name='type_of_gp_device_describe' visibility='default' elf-symbol-id='type_of_gp_device_describe'/>
    <var-decl name='type_of_gp_device_get_info' type-id='0a1ff25e' mangled-name='type_of_gp_device_get_info' visibility='default' elf-symbol-id='type_of_gp_device_get_info'/>
    <var-decl name='type_of_gp_device_join_schedule' type-id='e9c54ce8' mangled-name='type_of_gp_device_join_schedule' visibility='default' elf-symbol-id='type_of_gp_device_join_schedule'/>
    <var-decl name='type_of_gp_device_open' type-id='e8df5e60' mangled-name='type_of_gp_device_open' visibility='default' elf-symbol-id='type_of_gp_device_open'/>
    <var-decl name='type_of_gp_event_create' type-id='19d4e881' mangled-name='type_of_gp_event_create' visibility='default' elf-symbol-id='type_of_gp_event_create'/>
    <var-decl name='type_of_gp_event_export' type-id='a56d4e1a' mangled-name='type_of_gp_event_export' visibility='default' elf-symbol-id='type_of_gp_event_export'/>
    <var-decl name='type_of_gp_event_get_info' type-id='ba259152' mangled-name='type_of_gp_event_get_info' visibility='default' elf-symbol-id='type_of_gp_event_get_info'/>
    <var-decl name='type_of_gp_event_import' type-id='a8dcbf8e' mangled-name='type_of_gp_event_import' visibility='default' elf-symbol-id='type_of_gp_event_import'/>
    <var-decl name='type_of_gp_event_on_complete' type-id='28650539' mangled-name='type_of_gp_event_on_complete' visibility='default' elf-symbol-id='type_of_gp_event_on_complete'/>
    <var-decl name='type_of_gp_event_signal' type-id='51f29b36' mangled-name='type_of_gp_event_signal' visibility='default' elf-symbol-id='type_of_gp_event_signal'/>
    <var-decl name='type_of_gp_event_wait' type-id='fc47ff75' mangled-name='type_of_gp_event_wait' visibility='default' elf-symbol-id='type_of_gp_event_wait'/>
    <var-decl name='type_of_gp_event_wait_all' type-id='f848df58' mangled-name='type_of_gp_event_wait_all' visibility='default' elf-symbol-id='type_of_gp_event_wait_all'/>
    <var-decl name='type_of_gp_event_wait_any' type-id='8705b426' mangled-name='type_of_gp_event_wait_any' visibility='default' elf-symbol-id='type_of_gp_event_wait_any'/>
    <var-decl name='type_of_gp_export_memory' type-id='4496d8b0' mangled-name='type_of_gp_export_memory' visibility='default' elf-symbol-id='type_of_gp_export_memory'/>
    <var-decl name='type_of_gp_fill' type-id='243c8baa' mangled-name='type_of_gp_fill' visibility='default' elf-symbol-id='type_of_gp_fill'/>
    <var-decl name='type_of_gp_fill_image' type-id='61bdd38f' mangled-name='type_of_gp_fill_image' visibility='default' elf-symbol-id='type_of_gp_fill_image'/>
    <var-decl name='type_of_gp_fill_rect' type-id='ef5d179b' mangled-name='type_of_gp_fill_rect' visibility='default' elf-symbol-id='type_of_gp_fill_rect'/>
    <var-decl name='type_of_gp_free' type-id='b9b212f5' mangled-name='type_of_gp_free' visibility='default' elf-symbol-id='type_of_gp_free'/>
    <var-decl name='type_of_gp_get_migrated_bytes' type-id='c15c3050' mangled-name='type_of_gp_get_migrated_bytes' visibility='default' elf-symbol-id='type_of_gp_get_migrated_bytes'/>
    <var-decl name='type_of_gp_get_native' type-id='788e2c1e' mangled-name='type_of_gp_get_native' visibility='default' elf-symbol-id='type_of_gp_get_native'/>
    <var-decl name='type_of_gp_graph_create' type-id='3fe2673d' mangled-name='type_of_gp_graph_create' visibility='default' elf-symbol-id='type_of_gp_graph_create'/>
    <var-decl name='type_of_gp_graph_recorder' type-id='e38e9644' mangled-name='type_of_gp_graph_recorder' visibility='default' elf-symbol-id='type_of_gp_graph_recorder'/>
    <var-decl name='type_of_gp_graph_update' type-id='6cb8c9e7' mangled-name='type_of_gp_graph_update' visibility='default' elf-symbol-id='type_of_gp_graph_update'/>
    <var-decl name='type_of_gp_group_add' type-id='a0151b96' mangled-name='type_of_gp_group_add' visibility='default' elf-symbol-id='type_of_gp_group_add'/>
    <var-decl name='type_of_gp_group_begin' type-id='719d026b' mangled-name='type_of_gp_group_begin' visibility='default' elf-symbol-id='type_of_gp_group_begin'/>
    <var-decl name='type_of_gp_group_create' type-id='5f0f6e40' mangled-name='type_of_gp_group_create' visibility='default' elf-symbol-id='type_of_gp_group_create'/>
    <var-decl name='type_of_gp_group_end' type-id='719d026b' mangled-name='type_of_gp_group_end' visibility='default' elf-symbol-id='type_of_gp_group_end'/>
    <var-decl name='type_of_gp_group_finish' type-id='d14cd7f2' mangled-name='type_of_gp_group_finish' visibility='default' elf-symbol-id='type_of_gp_group_finish'/>
    <var-decl name='type_of_gp_group_record' type-id='5c0ee746' mangled-name='type_of_gp_group_record' visibility='default' elf-symbol-id='type_of_gp_group_record'/>
    <var-decl name='type_of_gp_host_register' type-id='5c6b1f37' mangled-name='type_of_gp_host_register' visibility='default' elf-symbol-id='type_of_gp_host_register'/>
    <var-decl name='type_of_gp_host_unregister' type-id='b9b212f5' mangled-name='type_of_gp_host_unregister' visibility='default' elf-symbol-id='type_of_gp_host_unregister'/>
    <var-decl name='type_of_gp_image_create' type-id='f5a3fa2e' mangled-name='type_of_gp_image_create' visibility='default' elf-symbol-id='type_of_gp_image_create'/>
    <var-decl name='type_of_gp_image_get_info' type-id='aa3bccd8' mangled-name='type_of_gp_image_get_info' visibility='default' elf-symbol-id='type_of_gp_image_get_info'/>
    <var-decl name='type_of_gp_image_import' type-id='3094eac8' mangled-name='type_of_gp_image_import' visibility='default' elf-symbol-id='type_of_gp_image_import'/>
    <var-decl name='type_of_gp_image_query' type-id='d33f53d3' mangled-name='type_of_gp_image_query' visibility='default' elf-symbol-id='type_of_gp_image_query'/>
    <var-decl name='type_of_gp_image_view' type-id='d0015d58' mangled-name='type_of_gp_image_view' visibility='default' elf-symbol-id='type_of_gp_image_view'/>
    <var-decl name='type_of_gp_kernel_create' type-id='858b0737' mangled-name='type_of_gp_kernel_create' visibility='default' elf-symbol-id='type_of_gp_kernel_create'/>
    <var-decl name='type_of_gp_kernel_get_binding' type-id='9fab80a2' mangled-name='type_of_gp_kernel_get_binding' visibility='default' elf-symbol-id='type_of_gp_kernel_get_binding'/>
    <var-decl name='type_of_gp_kernel_get_info' type-id='16a2c8ba' mangled-name='type_of_gp_kernel_get_info' visibility='default' elf-symbol-id='type_of_gp_kernel_get_info'/>
    <var-decl name='type_of_gp_last_error' type-id='e5f872ed' mangled-name='type_of_gp_last_error' visibility='default' elf-symbol-id='type_of_gp_last_error'/>
    <var-decl name='type_of_gp_launch' type-id='674d7b0a' mangled-name='type_of_gp_launch' visibility='default' elf-symbol-id='type_of_gp_launch'/>
    <var-decl name='type_of_gp_launch_indirect' type-id='c1fe85fe' mangled-name='type_of_gp_launch_indirect' visibility='default' elf-symbol-id='type_of_gp_launch_indirect'/>
    <var-decl name='type_of_gp_malloc' type-id='0a1d4d9f' mangled-name='type_of_gp_malloc' visibility='default' elf-symbol-id='type_of_gp_malloc'/>
    <var-decl name='type_of_gp_map' type-id='781026f6' mangled-name='type_of_gp_map' visibility='default' elf-symbol-id='type_of_gp_map'/>
    <var-decl name='type_of_gp_map_image' type-id='f0e19cf5' mangled-name='type_of_gp_map_image' visibility='default' elf-symbol-id='type_of_gp_map_image'/>
    <var-decl name='type_of_gp_memcpy' type-id='e20f505c' mangled-name='type_of_gp_memcpy' visibility='default' elf-symbol-id='type_of_gp_memcpy'/>
    <var-decl name='type_of_gp_memcpy_async' type-id='e20f505c' mangled-name='type_of_gp_memcpy_async' visibility='default' elf-symbol-id='type_of_gp_memcpy_async'/>
    <var-decl name='type_of_gp_migrate' type-id='823f76ec' mangled-name='type_of_gp_migrate' visibility='default' elf-symbol-id='type_of_gp_migrate'/>
    <var-decl name='type_of_gp_module_create' type-id='d762b014' mangled-name='type_of_gp_module_create' visibility='default' elf-symbol-id='type_of_gp_module_create'/>
    <var-decl name='type_of_gp_module_get_binary' type-id='04b02f61' mangled-name='type_of_gp_module_get_binary' visibility='default' elf-symbol-id='type_of_gp_module_get_binary'/>
    <var-decl name='type_of_gp_module_get_constant' type-id='715d2228' mangled-name='type_of_gp_module_get_constant' visibility='default' elf-symbol-id='type_of_gp_module_get_constant'/>
    <var-decl name='type_of_gp_module_get_entry' type-id='2fbf9fe8' mangled-name='type_of_gp_module_get_entry' visibility='default' elf-symbol-id='type_of_gp_module_get_entry'/>
    <var-decl name='type_of_gp_module_get_info' type-id='48c932f2' mangled-name='type_of_gp_module_get_info' visibility='default' elf-symbol-id='type_of_gp_module_get_info'/>
    <var-decl name='type_of_gp_module_get_log' type-id='99b138e7' mangled-name='type_of_gp_module_get_log' visibility='default' elf-symbol-id='type_of_gp_module_get_log'/>
    <var-decl name='type_of_gp_module_link' type-id='cfe1e6a1' mangled-name='type_of_gp_module_link' visibility='default' elf-symbol-id='type_of_gp_module_link'/>
    <var-decl name='type_of_gp_module_load' type-id='42723bb3' mangled-name='type_of_gp_module_load' visibility='default' elf-symbol-id='type_of_gp_module_load'/>
    <var-decl name='type_of_gp_pointer_get_buffer' type-id='4c094a07' mangled-name='type_of_gp_pointer_get_buffer' visibility='default' elf-symbol-id='type_of_gp_pointer_get_buffer'/>
    <var-decl name='type_of_gp_pointer_get_device' type-id='1ccecfff' mangled-name='type_of_gp_pointer_get_device' visibility='default' elf-symbol-id='type_of_gp_pointer_get_device'/>
    <var-decl name='type_of_gp_pointer_get_info' type-id='06f564b9' mangled-name='type_of_gp_pointer_get_info' visibility='default' elf-symbol-id='type_of_gp_pointer_get_info'/>
    <var-decl name='type_of_gp_queue_create' type-id='69d551de' mangled-name='type_of_gp_queue_create' visibility='default' elf-symbol-id='type_of_gp_queue_create'/>
    <var-decl name='type_of_gp_queue_create_timed' type-id='69d551de' mangled-name='type_of_gp_queue_create_timed' visibility='default' elf-symbol-id='type_of_gp_queue_create_timed'/>
    <var-decl name='type_of_gp_queue_finish' type-id='c2a8ad22' mangled-name='type_of_gp_queue_finish' visibility='default' elf-symbol-id='type_of_gp_queue_finish'/>
    <var-decl name='type_of_gp_queue_record' type-id='81f3d5b6' mangled-name='type_of_gp_queue_record' visibility='default' elf-symbol-id='type_of_gp_queue_record'/>
    <var-decl name='type_of_gp_queue_resume' type-id='c2a8ad22' mangled-name='type_of_gp_queue_resume' visibility='default' elf-symbol-id='type_of_gp_queue_resume'/>
    <var-decl name='type_of_gp_queue_set_schedule' type-id='8f3fdf62' mangled-name='type_of_gp_queue_set_schedule' visibility='default' elf-symbol-id='type_of_gp_queue_set_schedule'/>
    <var-decl name='type_of_gp_queue_suspend' type-id='c2a8ad22' mangled-name='type_of_gp_queue_suspend' visibility='default' elf-symbol-id='type_of_gp_queue_suspend'/>
    <var-decl name='type_of_gp_queue_wait' type-id='dd473966' mangled-name='type_of_gp_queue_wait' visibility='default' elf-symbol-id='type_of_gp_queue_wait'/>
    <var-decl name='type_of_gp_read' type-id='eb60ec7c' mangled-name='type_of_gp_read' visibility='default' elf-symbol-id='type_of_gp_read'/>
    <var-decl name='type_of_gp_read_async' type-id='eb60ec7c' mangled-name='type_of_gp_read_async' visibility='default' elf-symbol-id='type_of_gp_read_async'/>
    <var-decl name='type_of_gp_read_image' type-id='3d4f2030' mangled-name='type_of_gp_read_image' visibility='default' elf-symbol-id='type_of_gp_read_image'/>
    <var-decl name='type_of_gp_read_image_async' type-id='3d4f2030' mangled-name='type_of_gp_read_image_async' visibility='default' elf-symbol-id='type_of_gp_read_image_async'/>
    <var-decl name='type_of_gp_read_rect' type-id='069f89da' mangled-name='type_of_gp_read_rect' visibility='default' elf-symbol-id='type_of_gp_read_rect'/>
    <var-decl name='type_of_gp_read_rect_async' type-id='069f89da' mangled-name='type_of_gp_read_rect_async' visibility='default' elf-symbol-id='type_of_gp_read_rect_async'/>
    <var-decl name='type_of_gp_release' type-id='b7f9d8e6' mangled-name='type_of_gp_release' visibility='default' elf-symbol-id='type_of_gp_release'/>
    <var-decl name='type_of_gp_release_external' type-id='823f76ec' mangled-name='type_of_gp_release_external' visibility='default' elf-symbol-id='type_of_gp_release_external'/>
    <var-decl name='type_of_gp_replay' type-id='1c7fbac6' mangled-name='type_of_gp_replay' visibility='default' elf-symbol-id='type_of_gp_replay'/>
    <var-decl name='type_of_gp_retain' type-id='b7f9d8e6' mangled-name='type_of_gp_retain' visibility='default' elf-symbol-id='type_of_gp_retain'/>
    <var-decl name='type_of_gp_status_name' type-id='36b5e028' mangled-name='type_of_gp_status_name' visibility='default' elf-symbol-id='type_of_gp_status_name'/>
    <var-decl name='type_of_gp_trace_label' type-id='1a4cb2d9' mangled-name='type_of_gp_trace_label' visibility='default' elf-symbol-id='type_of_gp_trace_label'/>
    <var-decl name='type_of_gp_trace_name' type-id='1a4cb2d9' mangled-name='type_of_gp_trace_name' visibility='default' elf-symbol-id='type_of_gp_trace_name'/>
    <var-decl name='type_of_gp_unmap' type-id='0afdc3c0' mangled-name='type_of_gp_unmap' visibility='default' elf-symbol-id='type_of_gp_unmap'/>
    <var-decl name='type_of_gp_unmap_image' type-id='4e10d9c9' mangled-name='type_of_gp_unmap_image' visibility='default' elf-symbol-id='type_of_gp_unmap_image'/>
    <var-decl name='type_of_gp_version' type-id='e5f872ed' mangled-name='type_of_gp_version' visibility='default' elf-symbol-id='type_of_gp_version'/>
    <var-decl name='type_of_gp_wait_value' type-id='59197b9c' mangled-name='type_of_gp_wait_value' visibility='default' elf-symbol-id='type_of_gp_wait_value'/>
    <var-decl name='type_of_gp_write' type-id='eb60ec7c' mangled-name='type_of_gp_write' visibility='default' elf-symbol-id='type_of_gp_write'/>
    <var-decl name='type_of_gp_write_async' type-id='eb60ec7c' mangled-name='type_of_gp_write_async' visibility='default' elf-symbol-id='type_of_gp_write_async'/>
    <var-decl name='type_of_gp_write_image' type-id='3d4f2030' mangled-name='type_of_gp_write_image' visibility='default' elf-symbol-id='type_of_gp_write_image'/>
    <var-decl name='type_of_gp_write_image_async' type-id='3d4f2030' mangled-name='type_of_gp_write_image_async' visibility='default' elf-symbol-id='type_of_gp_write_image_async'/>
    <var-decl name='type_of_gp_write_rect' type-id='069f89da' mangled-name='type_of_gp_write_rect' visibility='default' elf-symbol-id='type_of_gp_write_rect'/>
    <var-decl name='type_of_gp_write_rect_async' type-id='069f89da' mangled-name='type_of_gp_write_rect_async' visibility='default' elf-symbol-id='type_of_gp_write_rect_async'/>
    <var-decl name='type_of_gp_write_value' type-id='0a97bb04' mangled-name='type_of_gp_write_value' visibility='default' elf-symbol-id='type_of_gp_write_value'/>
    <var-decl name='layout_of_gp_buffer_desc' type-id='a1c9cc0e' mangled-name='layout_of_gp_buffer_desc' visibility='default' elf-symbol-id='layout_of_gp_buffer_desc'/>
    <var-decl name='layout_of_gp_buffer_info' type-id='8467f327' mangled-name='layout_of_gp_buffer_info' visibility='default' elf-symbol-id='layout_of_gp_buffer_info'/>
    <var-decl name='layout_of_gp_device_info' type-id='14dbb797' mangled-name='layout_of_gp_device_info' visibility='default' elf-symbol-id='layout_of_gp_device_info'/>
    <var-decl name='layout_of_gp_event_info' type-id='faedd921' mangled-name='layout_of_gp_event_info' visibility='default' elf-symbol-id='layout_of_gp_event_info'/>
    <var-decl name='layout_of_gp_arg' type-id='cf627690' mangled-name='layout_of_gp_arg' visibility='default' elf-symbol-id='layout_of_gp_arg'/>
    <var-decl name='layout_of_gp_format' type-id='2cd1f2d7' mangled-name='layout_of_gp_format' visibility='default' elf-symbol-id='layout_of_gp_format'/>
    <var-decl name='layout_of_gp_image_desc' type-id='ac6ccf8b' mangled-name='layout_of_gp_image_desc' visibility='default' elf-symbol-id='layout_of_gp_image_desc'/>
    <var-decl name='layout_of_gp_image_info' type-id='736cfaf2' mangled-name='layout_of_gp_image_info' visibility='default' elf-symbol-id='layout_of_gp_image_info'/>
    <var-decl name='layout_of_gp_area' type-id='7505cd75' mangled-name='layout_of_gp_area' visibility='default' elf-symbol-id='layout_of_gp_area'/>
    <var-decl name='layout_of_gp_layout' type-id='17cf26ca' mangled-name='layout_of_gp_layout' visibility='default' elf-symbol-id='layout_of_gp_layout'/>
    <var-decl name='layout_of_gp_constant' type-id='df80b850' mangled-name='layout_of_gp_constant' visibility='default' elf-symbol-id='layout_of_gp_constant'/>
    <var-decl name='layout_of_gp_kernel_desc' type-id='3af04da3' mangled-name='layout_of_gp_kernel_desc' visibility='default' elf-symbol-id='layout_of_gp_kernel_desc'/>
    <var-decl name='layout_of_gp_kernel_info' type-id='1104107a' mangled-name='layout_of_gp_kernel_info' visibility='default' elf-symbol-id='layout_of_gp_kernel_info'/>
    <var-decl name='layout_of_gp_binding_info' type-id='c90db236' mangled-name='layout_of_gp_binding_info' visibility='default' elf-symbol-id='layout_of_gp_binding_info'/>
    <var-decl name='layout_of_gp_sampler' type-id='d3295a94' mangled-name='layout_of_gp_sampler' visibility='default' elf-symbol-id='layout_of_gp_sampler'/>
    <var-decl name='layout_of_gp_header' type-id='85289ee1' mangled-name='layout_of_gp_header' visibility='default' elf-symbol-id='layout_of_gp_header'/>
    <var-decl name='layout_of_gp_module_desc' type-id='dfdbdd74' mangled-name='layout_of_gp_module_desc' visibility='default' elf-symbol-id='layout_of_gp_module_desc'/>
    <var-decl name='layout_of_gp_module_info' type-id='1bdce531' mangled-name='layout_of_gp_module_info' visibility='default' elf-symbol-id='layout_of_gp_module_info'/>
    <var-decl name='layout_of_gp_entry_info' type-id='a123c235' mangled-name='layout_of_gp_entry_info' visibility='default' elf-symbol-id='layout_of_gp_entry_info'/>
    <var-decl name='layout_of_gp_constant_info' type-id='886e8a8d' mangled-name='layout_of_gp_constant_info' visibility='default' elf-symbol-id='layout_of_gp_constant_info'/>
    <var-decl name='layout_of_gp_pointer_info' type-id='b0484ca6' mangled-name='layout_of_gp_pointer_info' visibility='default' elf-symbol-id='layout_of_gp_pointer_info'/>
    <var-decl name='layout_of_gp_queue_desc' type-id='7379241d' mangled-name='layout_of_gp_queue_desc' visibility='default' elf-symbol-id='layout_of_gp_queue_desc'/>
    <var-decl name='layout_of_gp_schedule' type-id='feddb2c9' mangled-name='layout_of_gp_schedule' visibility='default' elf-symbol-id='layout_of_gp_schedule'/>
    <var-decl name='layout_of_gp_shared_memory' type-id='beefbfa5' mangled-name='layout_of_gp_shared_memory' visibility='default' elf-symbol-id='layout_of_gp_shared_memory'/>
    <var-decl name='layout_of_gp_native' type-id='b34bd3df' mangled-name='layout_of_gp_native' visibility='default' elf-symbol-id='layout_of_gp_native'/>
    <var-decl name='value_of_GP_MEMORY_DEVICE' type-id='04f09ed4' mangled-name='value_of_GP_MEMORY_DEVICE' visibility='default' elf-symbol-id='value_of_GP_MEMORY_DEVICE'/>
    <var-decl name='value_of_GP_MEMORY_HOST' type-id='48ed3849' mangled-name='value_of_GP_MEMORY_HOST' visibility='default' elf-symbol-id='value_of_GP_MEMORY_HOST'/>
    <var-decl name='value_of_GP_MEMORY_SHARED' type-id='08ea94f2' mangled-name='value_of_GP_MEMORY_SHARED' visibility='default' elf-symbol-id='value_of_GP_MEMORY_SHARED'/>
    <var-decl name='value_of_GP_DEVICE_DISCRETE_GPU' type-id='48ed3849' mangled-name='value_of_GP_DEVICE_DISCRETE_GPU' visibility='default' elf-symbol-id='value_of_GP_DEVICE_DISCRETE_GPU'/>
    <var-decl name='value_of_GP_DEVICE_INTEGRATED_GPU' type-id='08ea94f2' mangled-name='value_of_GP_DEVICE_INTEGRATED_GPU' visibility='default' elf-symbol-id='value_of_GP_DEVICE_INTEGRATED_GPU'/>
    <var-decl name='value_of_GP_DEVICE_CPU' type-id='04e8500f' mangled-name='value_of_GP_DEVICE_CPU' visibility='default' elf-symbol-id='value_of_GP_DEVICE_CPU'/>
    <var-decl name='value_of_GP_DEVICE_OTHER' type-id='04f99930' mangled-name='value_of_GP_DEVICE_OTHER' visibility='default' elf-symbol-id='value_of_GP_DEVICE_OTHER'/>
    <var-decl name='value_of_GP_FEATURE_INT8' type-id='48ed3849' mangled-name='value_of_GP_FEATURE_INT8' visibility='default' elf-symbol-id='value_of_GP_FEATURE_INT8'/>
    <var-decl name='value_of_GP_FEATURE_INT16' type-id='08ea94f2' mangled-name='value_of_GP_FEATURE_INT16' visibility='default' elf-symbol-id='value_of_GP_FEATURE_INT16'/>
    <var-decl name='value_of_GP_FEATURE_INT64' type-id='04f99930' mangled-name='value_of_GP_FEATURE_INT64' visibility='default' elf-symbol-id='value_of_GP_FEATURE_INT64'/>
    <var-decl name='value_of_GP_FEATURE_FLOAT16' type-id='44dbe8dc' mangled-name='value_of_GP_FEATURE_FLOAT16' visibility='default' elf-symbol-id='value_of_GP_FEATURE_FLOAT16'/>
    <var-decl name='value_of_GP_FEATURE_FLOAT64' type-id='dc673795' mangled-name='value_of_GP_FEATURE_FLOAT64' visibility='default' elf-symbol-id='value_of_GP_FEATURE_FLOAT64'/>
    <var-decl name='value_of_GP_FEATURE_STORAGE8' type-id='b1823d3b' mangled-name='value_of_GP_FEATURE_STORAGE8' visibility='default' elf-symbol-id='value_of_GP_FEATURE_STORAGE8'/>
    <var-decl name='value_of_GP_FEATURE_STORAGE16' type-id='969e1ce2' mangled-name='value_of_GP_FEATURE_STORAGE16' visibility='default' elf-symbol-id='value_of_GP_FEATURE_STORAGE16'/>
    <var-decl name='value_of_GP_FEATURE_SUBGROUPS' type-id='8a80f475' mangled-name='value_of_GP_FEATURE_SUBGROUPS' visibility='default' elf-symbol-id='value_of_GP_FEATURE_SUBGROUPS'/>
    <var-decl name='value_of_GP_FEATURE_INT64_ATOMICS' type-id='514c6323' mangled-name='value_of_GP_FEATURE_INT64_ATOMICS' visibility='default' elf-symbol-id='value_of_GP_FEATURE_INT64_ATOMICS'/>
    <var-decl name='value_of_GP_FEATURE_FLOAT_ATOMICS' type-id='47204cf6' mangled-name='value_of_GP_FEATURE_FLOAT_ATOMICS' visibility='default' elf-symbol-id='value_of_GP_FEATURE_FLOAT_ATOMICS'/>
    <var-decl name='value_of_GP_FEATURE_MEMORY_MODEL' type-id='0f7e0c79' mangled-name='value_of_GP_FEATURE_MEMORY_MODEL' visibility='default' elf-symbol-id='value_of_GP_FEATURE_MEMORY_MODEL'/>
    <var-decl name='value_of_GP_FEATURE_COOPERATIVE_MATRIX' type-id='62edc61e' mangled-name='value_of_GP_FEATURE_COOPERATIVE_MATRIX' visibility='default' elf-symbol-id='value_of_GP_FEATURE_COOPERATIVE_MATRIX'/>
    <var-decl name='value_of_GP_FEATURE_INTEGER_DOT_PRODUCT' type-id='0a9d7ecd' mangled-name='value_of_GP_FEATURE_INTEGER_DOT_PRODUCT' visibility='default' elf-symbol-id='value_of_GP_FEATURE_INTEGER_DOT_PRODUCT'/>
    <var-decl name='value_of_GP_STAGE_QUEUED' type-id='04f09ed4' mangled-name='value_of_GP_STAGE_QUEUED' visibility='default' elf-symbol-id='value_of_GP_STAGE_QUEUED'/>
    <var-decl name='value_of_GP_STAGE_SUBMITTED' type-id='48ed3849' mangled-name='value_of_GP_STAGE_SUBMITTED' visibility='default' elf-symbol-id='value_of_GP_STAGE_SUBMITTED'/>
    <var-decl name='value_of_GP_STAGE_COMPLETE' type-id='08ea94f2' mangled-name='value_of_GP_STAGE_COMPLETE' visibility='default' elf-symbol-id='value_of_GP_STAGE_COMPLETE'/>
    <var-decl name='value_of_GP_GROUP_ORDERED' type-id='48ed3849' mangled-name='value_of_GP_GROUP_ORDERED' visibility='default' elf-symbol-id='value_of_GP_GROUP_ORDERED'/>
    <var-decl name='value_of_GP_IMAGE_1D' type-id='48ed3849' mangled-name='value_of_GP_IMAGE_1D' visibility='default' elf-symbol-id='value_of_GP_IMAGE_1D'/>
    <var-decl name='value_of_GP_IMAGE_1D_BUFFER' type-id='08ea94f2' mangled-name='value_of_GP_IMAGE_1D_BUFFER' visibility='default' elf-symbol-id='value_of_GP_IMAGE_1D_BUFFER'/>
    <var-decl name='value_of_GP_IMAGE_1D_ARRAY' type-id='04e8500f' mangled-name='value_of_GP_IMAGE_1D_ARRAY' visibility='default' elf-symbol-id='value_of_GP_IMAGE_1D_ARRAY'/>
    <var-decl name='value_of_GP_IMAGE_2D' type-id='04f99930' mangled-name='value_of_GP_IMAGE_2D' visibility='default' elf-symbol-id='value_of_GP_IMAGE_2D'/>
    <var-decl name='value_of_GP_IMAGE_2D_ARRAY' type-id='48f7c5a5' mangled-name='value_of_GP_IMAGE_2D_ARRAY' visibility='default' elf-symbol-id='value_of_GP_IMAGE_2D_ARRAY'/>
    <var-decl name='value_of_GP_IMAGE_3D' type-id='48f5870e' mangled-name='value_of_GP_IMAGE_3D' visibility='default' elf-symbol-id='value_of_GP_IMAGE_3D'/>
    <var-decl name='value_of_GP_CHANNELS_R' type-id='48ed3849' mangled-name='value_of_GP_CHANNELS_R' visibility='default' elf-symbol-id='value_of_GP_CHANNELS_R'/>
    <var-decl name='value_of_GP_CHANNELS_RG' type-id='08ea94f2' mangled-name='value_of_GP_CHANNELS_RG' visibility='default' elf-symbol-id='value_of_GP_CHANNELS_RG'/>
    <var-decl name='value_of_GP_CHANNELS_RGBA' type-id='04e8500f' mangled-name='value_of_GP_CHANNELS_RGBA' visibility='default' elf-symbol-id='value_of_GP_CHANNELS_RGBA'/>
    <var-decl name='value_of_GP_CHANNELS_BGRA' type-id='04f99930' mangled-name='value_of_GP_CHANNELS_BGRA' visibility='default' elf-symbol-id='value_of_GP_CHANNELS_BGRA'/>
    <var-decl name='value_of_GP_CHANNELS_ALPHA' type-id='48f7c5a5' mangled-name='value_of_GP_CHANNELS_ALPHA' visibility='default' elf-symbol-id='value_of_GP_CHANNELS_ALPHA'/>
    <var-decl name='value_of_GP_CHANNELS_LUMINANCE' type-id='48f5870e' mangled-name='value_of_GP_CHANNELS_LUMINANCE' visibility='default' elf-symbol-id='value_of_GP_CHANNELS_LUMINANCE'/>
    <var-decl name='value_of_GP_CHANNELS_DEPTH' type-id='04f2dd6b' mangled-name='value_of_GP_CHANNELS_DEPTH' visibility='default' elf-symbol-id='value_of_GP_CHANNELS_DEPTH'/>
    <var-decl name='value_of_GP_CHANNELS_RGB565' type-id='44dbe8dc' mangled-name='value_of_GP_CHANNELS_RGB565' visibility='default' elf-symbol-id='value_of_GP_CHANNELS_RGB565'/>
    <var-decl name='value_of_GP_CHANNELS_RGB10A2' type-id='08d94bd1' mangled-name='value_of_GP_CHANNELS_RGB10A2' visibility='default' elf-symbol-id='value_of_GP_CHANNELS_RGB10A2'/>
    <var-decl name='value_of_GP_ENCODING_UNORM' type-id='48ed3849' mangled-name='value_of_GP_ENCODING_UNORM' visibility='default' elf-symbol-id='value_of_GP_ENCODING_UNORM'/>
    <var-decl name='value_of_GP_ENCODING_SNORM' type-id='08ea94f2' mangled-name='value_of_GP_ENCODING_SNORM' visibility='default' elf-symbol-id='value_of_GP_ENCODING_SNORM'/>
    <var-decl name='value_of_GP_ENCODING_UINT' type-id='04e8500f' mangled-name='value_of_GP_ENCODING_UINT' visibility='default' elf-symbol-id='value_of_GP_ENCODING_UINT'/>
    <var-decl name='value_of_GP_ENCODING_SINT' type-id='04f99930' mangled-name='value_of_GP_ENCODING_SINT' visibility='default' elf-symbol-id='value_of_GP_ENCODING_SINT'/>
    <var-decl name='value_of_GP_ENCODING_FLOAT' type-id='48f7c5a5' mangled-name='value_of_GP_ENCODING_FLOAT' visibility='default' elf-symbol-id='value_of_GP_ENCODING_FLOAT'/>
    <var-decl name='value_of_GP_ENCODING_SRGB' type-id='48f5870e' mangled-name='value_of_GP_ENCODING_SRGB' visibility='default' elf-symbol-id='value_of_GP_ENCODING_SRGB'/>
    <var-decl name='value_of_GP_BINDING_STORAGE' type-id='48ed3849' mangled-name='value_of_GP_BINDING_STORAGE' visibility='default' elf-symbol-id='value_of_GP_BINDING_STORAGE'/>
    <var-decl name='value_of_GP_BINDING_UNIFORM' type-id='08ea94f2' mangled-name='value_of_GP_BINDING_UNIFORM' visibility='default' elf-symbol-id='value_of_GP_BINDING_UNIFORM'/>
    <var-decl name='value_of_GP_BINDING_LOCAL' type-id='04e8500f' mangled-name='value_of_GP_BINDING_LOCAL' visibility='default' elf-symbol-id='value_of_GP_BINDING_LOCAL'/>
    <var-decl name='value_of_GP_BINDING_VALUE' type-id='04f99930' mangled-name='value_of_GP_BINDING_VALUE' visibility='default' elf-symbol-id='value_of_GP_BINDING_VALUE'/>
    <var-decl name='value_of_GP_BINDING_OPAQUE' type-id='48f7c5a5' mangled-name='value_of_GP_BINDING_OPAQUE' visibility='default' elf-symbol-id='value_of_GP_BINDING_OPAQUE'/>
    <var-decl name='value_of_GP_BINDING_STORAGE_IMAGE' type-id='48f5870e' mangled-name='value_of_GP_BINDING_STORAGE_IMAGE' visibility='default' elf-symbol-id='value_of_GP_BINDING_STORAGE_IMAGE'/>
    <var-decl name='value_of_GP_BINDING_SAMPLED_IMAGE' type-id='04f2dd6b' mangled-name='value_of_GP_BINDING_SAMPLED_IMAGE' visibility='default' elf-symbol-id='value_of_GP_BINDING_SAMPLED_IMAGE'/>
    <var-decl name='value_of_GP_BINDING_SAMPLER' type-id='44dbe8dc' mangled-name='value_of_GP_BINDING_SAMPLER' visibility='default' elf-symbol-id='value_of_GP_BINDING_SAMPLER'/>
    <var-decl name='value_of_GP_BINDING_COMBINED_IMAGE' type-id='08d94bd1' mangled-name='value_of_GP_BINDING_COMBINED_IMAGE' visibility='default' elf-symbol-id='value_of_GP_BINDING_COMBINED_IMAGE'/>
    <var-decl name='value_of_GP_ACCESS_READ' type-id='48ed3849' mangled-name='value_of_GP_ACCESS_READ' visibility='default' elf-symbol-id='value_of_GP_ACCESS_READ'/>
    <var-decl name='value_of_GP_ACCESS_WRITE' type-id='08ea94f2' mangled-name='value_of_GP_ACCESS_WRITE' visibility='default' elf-symbol-id='value_of_GP_ACCESS_WRITE'/>
    <var-decl name='value_of_GP_PUSH' type-id='53f6677f' mangled-name='value_of_GP_PUSH' visibility='default' elf-symbol-id='value_of_GP_PUSH'/>
    <var-decl name='value_of_GP_WORKGROUP_SIZE' type-id='17f847a2' mangled-name='value_of_GP_WORKGROUP_SIZE' visibility='default' elf-symbol-id='value_of_GP_WORKGROUP_SIZE'/>
    <var-decl name='value_of_GP_GLOBAL_OFFSET' type-id='17f18bdd' mangled-name='value_of_GP_GLOBAL_OFFSET' visibility='default' elf-symbol-id='value_of_GP_GLOBAL_OFFSET'/>
    <var-decl name='value_of_GP_ARG_BUFFER' type-id='48ed3849' mangled-name='value_of_GP_ARG_BUFFER' visibility='default' elf-symbol-id='value_of_GP_ARG_BUFFER'/>
    <var-decl name='value_of_GP_ARG_RANGE' type-id='08ea94f2' mangled-name='value_of_GP_ARG_RANGE' visibility='default' elf-symbol-id='value_of_GP_ARG_RANGE'/>
    <var-decl name='value_of_GP_ARG_BYTES' type-id='04e8500f' mangled-name='value_of_GP_ARG_BYTES' visibility='default' elf-symbol-id='value_of_GP_ARG_BYTES'/>
    <var-decl name='value_of_GP_ARG_LOCAL' type-id='04f99930' mangled-name='value_of_GP_ARG_LOCAL' visibility='default' elf-symbol-id='value_of_GP_ARG_LOCAL'/>
    <var-decl name='value_of_GP_ARG_NULL' type-id='48f7c5a5' mangled-name='value_of_GP_ARG_NULL' visibility='default' elf-symbol-id='value_of_GP_ARG_NULL'/>
    <var-decl name='value_of_GP_ARG_POINTER' type-id='48f5870e' mangled-name='value_of_GP_ARG_POINTER' visibility='default' elf-symbol-id='value_of_GP_ARG_POINTER'/>
    <var-decl name='value_of_GP_ARG_IMAGE' type-id='04f2dd6b' mangled-name='value_of_GP_ARG_IMAGE' visibility='default' elf-symbol-id='value_of_GP_ARG_IMAGE'/>
    <var-decl name='value_of_GP_ARG_SAMPLER' type-id='44dbe8dc' mangled-name='value_of_GP_ARG_SAMPLER' visibility='default' elf-symbol-id='value_of_GP_ARG_SAMPLER'/>
    <var-decl name='value_of_GP_MAP_READ' type-id='48ed3849' mangled-name='value_of_GP_MAP_READ' visibility='default' elf-symbol-id='value_of_GP_MAP_READ'/>
    <var-decl name='value_of_GP_MAP_WRITE' type-id='08ea94f2' mangled-name='value_of_GP_MAP_WRITE' visibility='default' elf-symbol-id='value_of_GP_MAP_WRITE'/>
    <var-decl name='value_of_GP_MAP_DISCARD' type-id='04e8500f' mangled-name='value_of_GP_MAP_DISCARD' visibility='default' elf-symbol-id='value_of_GP_MAP_DISCARD'/>
    <var-decl name='value_of_GP_FORMAT_DEFAULT' type-id='04f09ed4' mangled-name='value_of_GP_FORMAT_DEFAULT' visibility='default' elf-symbol-id='value_of_GP_FORMAT_DEFAULT'/>
    <var-decl name='value_of_GP_FORMAT_SPIRV' type-id='48ed3849' mangled-name='value_of_GP_FORMAT_SPIRV' visibility='default' elf-symbol-id='value_of_GP_FORMAT_SPIRV'/>
    <var-decl name='value_of_GP_FORMAT_WGSL' type-id='08ea94f2' mangled-name='value_of_GP_FORMAT_WGSL' visibility='default' elf-symbol-id='value_of_GP_FORMAT_WGSL'/>
    <var-decl name='value_of_GP_FORMAT_OPENCL_C' type-id='04e8500f' mangled-name='value_of_GP_FORMAT_OPENCL_C' visibility='default' elf-symbol-id='value_of_GP_FORMAT_OPENCL_C'/>
    <var-decl name='value_of_GP_FORMAT_OPENCL_BINARY' type-id='04f99930' mangled-name='value_of_GP_FORMAT_OPENCL_BINARY' visibility='default' elf-symbol-id='value_of_GP_FORMAT_OPENCL_BINARY'/>
    <var-decl name='value_of_GP_FORMAT_KERNEL_SPIRV' type-id='48f7c5a5' mangled-name='value_of_GP_FORMAT_KERNEL_SPIRV' visibility='default' elf-symbol-id='value_of_GP_FORMAT_KERNEL_SPIRV'/>
    <var-decl name='value_of_GP_FORMAT_CODE_OBJECT' type-id='48f5870e' mangled-name='value_of_GP_FORMAT_CODE_OBJECT' visibility='default' elf-symbol-id='value_of_GP_FORMAT_CODE_OBJECT'/>
    <var-decl name='value_of_GP_MODULE_UNCHECKED' type-id='48ed3849' mangled-name='value_of_GP_MODULE_UNCHECKED' visibility='default' elf-symbol-id='value_of_GP_MODULE_UNCHECKED'/>
    <var-decl name='value_of_GP_MODULE_COMPILE_ONLY' type-id='08ea94f2' mangled-name='value_of_GP_MODULE_COMPILE_ONLY' visibility='default' elf-symbol-id='value_of_GP_MODULE_COMPILE_ONLY'/>
    <var-decl name='value_of_GP_TYPE_BOOL' type-id='48ed3849' mangled-name='value_of_GP_TYPE_BOOL' visibility='default' elf-symbol-id='value_of_GP_TYPE_BOOL'/>
    <var-decl name='value_of_GP_TYPE_INT' type-id='08ea94f2' mangled-name='value_of_GP_TYPE_INT' visibility='default' elf-symbol-id='value_of_GP_TYPE_INT'/>
    <var-decl name='value_of_GP_TYPE_UINT' type-id='04e8500f' mangled-name='value_of_GP_TYPE_UINT' visibility='default' elf-symbol-id='value_of_GP_TYPE_UINT'/>
    <var-decl name='value_of_GP_TYPE_FLOAT' type-id='04f99930' mangled-name='value_of_GP_TYPE_FLOAT' visibility='default' elf-symbol-id='value_of_GP_TYPE_FLOAT'/>
    <var-decl name='value_of_GP_NO_ID' type-id='53f6677f' mangled-name='value_of_GP_NO_ID' visibility='default' elf-symbol-id='value_of_GP_NO_ID'/>
    <var-decl name='value_of_GP_FILTER_NEAREST' type-id='04f09ed4' mangled-name='value_of_GP_FILTER_NEAREST' visibility='default' elf-symbol-id='value_of_GP_FILTER_NEAREST'/>
    <var-decl name='value_of_GP_FILTER_LINEAR' type-id='48ed3849' mangled-name='value_of_GP_FILTER_LINEAR' visibility='default' elf-symbol-id='value_of_GP_FILTER_LINEAR'/>
    <var-decl name='value_of_GP_ADDRESS_CLAMP_TO_EDGE' type-id='48ed3849' mangled-name='value_of_GP_ADDRESS_CLAMP_TO_EDGE' visibility='default' elf-symbol-id='value_of_GP_ADDRESS_CLAMP_TO_EDGE'/>
    <var-decl name='value_of_GP_ADDRESS_BORDER' type-id='08ea94f2' mangled-name='value_of_GP_ADDRESS_BORDER' visibility='default' elf-symbol-id='value_of_GP_ADDRESS_BORDER'/>
    <var-decl name='value_of_GP_ADDRESS_REPEAT' type-id='04e8500f' mangled-name='value_of_GP_ADDRESS_REPEAT' visibility='default' elf-symbol-id='value_of_GP_ADDRESS_REPEAT'/>
    <var-decl name='value_of_GP_ADDRESS_MIRRORED_REPEAT' type-id='04f99930' mangled-name='value_of_GP_ADDRESS_MIRRORED_REPEAT' visibility='default' elf-symbol-id='value_of_GP_ADDRESS_MIRRORED_REPEAT'/>
    <var-decl name='value_of_GP_ADDRESS_MIRROR_ONCE' type-id='48f7c5a5' mangled-name='value_of_GP_ADDRESS_MIRROR_ONCE' visibility='default' elf-symbol-id='value_of_GP_ADDRESS_MIRROR_ONCE'/>
    <var-decl name='value_of_GP_EXPORTABLE' type-id='48ed3849' mangled-name='value_of_GP_EXPORTABLE' visibility='default' elf-symbol-id='value_of_GP_EXPORTABLE'/>
    <var-decl name='value_of_GP_SHARED_DEDICATED' type-id='48ed3849' mangled-name='value_of_GP_SHARED_DEDICATED' visibility='default' elf-symbol-id='value_of_GP_SHARED_DEDICATED'/>
    <var-decl name='value_of_GP_SHARED_TILED' type-id='08ea94f2' mangled-name='value_of_GP_SHARED_TILED' visibility='default' elf-symbol-id='value_of_GP_SHARED_TILED'/>
    <var-decl name='value_of_GP_EVENT_FD_POLLABLE' type-id='48ed3849' mangled-name='value_of_GP_EVENT_FD_POLLABLE' visibility='default' elf-symbol-id='value_of_GP_EVENT_FD_POLLABLE'/>
    <var-decl name='value_of_GP_EVENT_FD_SEMAPHORE' type-id='08ea94f2' mangled-name='value_of_GP_EVENT_FD_SEMAPHORE' visibility='default' elf-symbol-id='value_of_GP_EVENT_FD_SEMAPHORE'/>
    <var-decl name='value_of_GP_WAIT_EQUAL' type-id='04f09ed4' mangled-name='value_of_GP_WAIT_EQUAL' visibility='default' elf-symbol-id='value_of_GP_WAIT_EQUAL'/>
    <var-decl name='value_of_GP_WAIT_AT_LEAST' type-id='48ed3849' mangled-name='value_of_GP_WAIT_AT_LEAST' visibility='default' elf-symbol-id='value_of_GP_WAIT_AT_LEAST'/>
    <var-decl name='value_of_GP_WAIT_AND' type-id='08ea94f2' mangled-name='value_of_GP_WAIT_AND' visibility='default' elf-symbol-id='value_of_GP_WAIT_AND'/>
    <var-decl name='value_of_GP_WAIT_NOR' type-id='04e8500f' mangled-name='value_of_GP_WAIT_NOR' visibility='default' elf-symbol-id='value_of_GP_WAIT_NOR'/>
    <var-decl name='value_of_GP_OK' type-id='04f09ed4' mangled-name='value_of_GP_OK' visibility='default' elf-symbol-id='value_of_GP_OK'/>
    <var-decl name='value_of_GP_ERROR_INVALID_VALUE' type-id='53f6677f' mangled-name='value_of_GP_ERROR_INVALID_VALUE' visibility='default' elf-symbol-id='value_of_GP_ERROR_INVALID_VALUE'/>
    <var-decl name='value_of_GP_ERROR_NULL_HANDLE' type-id='17f847a2' mangled-name='value_of_GP_ERROR_NULL_HANDLE' visibility='default' elf-symbol-id='value_of_GP_ERROR_NULL_HANDLE'/>
    <var-decl name='value_of_GP_ERROR_RELEASED_HANDLE' type-id='17f18bdd' mangled-name='value_of_GP_ERROR_RELEASED_HANDLE' visibility='default' elf-symbol-id='value_of_GP_ERROR_RELEASED_HANDLE'/>
    <var-decl name='value_of_GP_ERROR_WRONG_HANDLE_TYPE' type-id='53f428e8' mangled-name='value_of_GP_ERROR_WRONG_HANDLE_TYPE' visibility='default' elf-symbol-id='value_of_GP_ERROR_WRONG_HANDLE_TYPE'/>
    <var-decl name='value_of_GP_ERROR_WRONG_DEVICE' type-id='53ebda23' mangled-name='value_of_GP_ERROR_WRONG_DEVICE' visibility='default' elf-symbol-id='value_of_GP_ERROR_WRONG_DEVICE'/>
    <var-decl name='value_of_GP_ERROR_OUT_OF_RANGE' type-id='57ee1f06' mangled-name='value_of_GP_ERROR_OUT_OF_RANGE' visibility='default' elf-symbol-id='value_of_GP_ERROR_OUT_OF_RANGE'/>
    <var-decl name='value_of_GP_ERROR_MISSING_ARGUMENT' type-id='17e6fe81' mangled-name='value_of_GP_ERROR_MISSING_ARGUMENT' visibility='default' elf-symbol-id='value_of_GP_ERROR_MISSING_ARGUMENT'/>
    <var-decl name='value_of_GP_ERROR_ARGUMENT_SIZE' type-id='13e936cc' mangled-name='value_of_GP_ERROR_ARGUMENT_SIZE' visibility='default' elf-symbol-id='value_of_GP_ERROR_ARGUMENT_SIZE'/>
    <var-decl name='value_of_GP_ERROR_INVALID_MODULE' type-id='53e2dfc7' mangled-name='value_of_GP_ERROR_INVALID_MODULE' visibility='default' elf-symbol-id='value_of_GP_ERROR_INVALID_MODULE'/>
    <var-decl name='value_of_GP_ERROR_NOT_COMPUTE' type-id='57e524aa' mangled-name='value_of_GP_ERROR_NOT_COMPUTE' visibility='default' elf-symbol-id='value_of_GP_ERROR_NOT_COMPUTE'/>
    <var-decl name='value_of_GP_ERROR_BUILD_FAILED' type-id='a64ea408' mangled-name='value_of_GP_ERROR_BUILD_FAILED' visibility='default' elf-symbol-id='value_of_GP_ERROR_BUILD_FAILED'/>
    <var-decl name='value_of_GP_ERROR_NOT_FOUND' type-id='ea4b3d7d' mangled-name='value_of_GP_ERROR_NOT_FOUND' visibility='default' elf-symbol-id='value_of_GP_ERROR_NOT_FOUND'/>
    <var-decl name='value_of_GP_ERROR_UNSUPPORTED' type-id='ea538c42' mangled-name='value_of_GP_ERROR_UNSUPPORTED' visibility='default' elf-symbol-id='value_of_GP_ERROR_UNSUPPORTED'/>
    <var-decl name='value_of_GP_ERROR_LIMIT' type-id='a650e29f' mangled-name='value_of_GP_ERROR_LIMIT' visibility='default' elf-symbol-id='value_of_GP_ERROR_LIMIT'/>
    <var-decl name='value_of_GP_ERROR_OUT_OF_MEMORY' type-id='a6579e64' mangled-name='value_of_GP_ERROR_OUT_OF_MEMORY' visibility='default' elf-symbol-id='value_of_GP_ERROR_OUT_OF_MEMORY'/>
    <var-decl name='value_of_GP_ERROR_NO_DRIVER' type-id='ea55cad9' mangled-name='value_of_GP_ERROR_NO_DRIVER' visibility='default' elf-symbol-id='value_of_GP_ERROR_NO_DRIVER'/>
    <var-decl name='value_of_GP_ERROR_NO_DEVICE' type-id='ea5c869e' mangled-name='value_of_GP_ERROR_NO_DEVICE' visibility='default' elf-symbol-id='value_of_GP_ERROR_NO_DEVICE'/>
    <var-decl name='value_of_GP_ERROR_IO' type-id='e65a41bb' mangled-name='value_of_GP_ERROR_IO' visibility='default' elf-symbol-id='value_of_GP_ERROR_IO'/>
    <var-decl name='value_of_GP_ERROR_TIMEOUT' type-id='a6622bc0' mangled-name='value_of_GP_ERROR_TIMEOUT' visibility='default' elf-symbol-id='value_of_GP_ERROR_TIMEOUT'/>
    <var-decl name='value_of_GP_ERROR_DEVICE_LOST' type-id='aa5ff375' mangled-name='value_of_GP_ERROR_DEVICE_LOST' visibility='default' elf-symbol-id='value_of_GP_ERROR_DEVICE_LOST'/>
    <var-decl name='value_of_GP_ERROR_ABANDONED' type-id='8a66a65d' mangled-name='value_of_GP_ERROR_ABANDONED' visibility='default' elf-symbol-id='value_of_GP_ERROR_ABANDONED'/>
    <var-decl name='value_of_GP_ERROR_FORKED' type-id='c6694368' mangled-name='value_of_GP_ERROR_FORKED' visibility='default' elf-symbol-id='value_of_GP_ERROR_FORKED'/>
    <var-decl name='value_of_GP_ERROR_INTERNAL' type-id='c66b81ff' mangled-name='value_of_GP_ERROR_INTERNAL' visibility='default' elf-symbol-id='value_of_GP_ERROR_INTERNAL'/>
    <function-type size-in-bits='64' id='d08c508a'>
      <parameter type-id='8f92235e'/>
      <return type-id='687f779d'/>
    </function-type>
    <function-type size-in-bits='64' id='3d770ecb'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='1824f66a'/>
      <return type-id='687f779d'/>
    </function-type>
    <function-type size-in-bits='64' id='1242e81a'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d2062a15'/>
      <return type-id='687f779d'/>
    </function-type>
    <function-type size-in-bits='64' id='f90fe922'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='687f779d'/>
    </function-type>
    <function-type size-in-bits='64' id='9cd61537'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='de45c4a2'/>
      <return type-id='687f779d'/>
    </function-type>
    <function-type size-in-bits='64' id='0f03a4bc'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='687f779d'/>
    </function-type>
    <function-type size-in-bits='64' id='d7088ef4'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='687f779d'/>
    </function-type>
    <function-type size-in-bits='64' id='6de0884a'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='687f779d'/>
    </function-type>
    <function-type size-in-bits='64' id='a0c3c598'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='c36223bb'/>
    </function-type>
    <function-type size-in-bits='64' id='87496a74'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9da381c4'/>
      <return type-id='c36223bb'/>
    </function-type>
    <function-type size-in-bits='64' id='a4bfd933'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='c36223bb'/>
    </function-type>
    <function-type size-in-bits='64' id='6edcdd95'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9da381c4'/>
      <return type-id='c36223bb'/>
    </function-type>
    <function-type size-in-bits='64' id='403dbc71'>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='cacf0f16'>
      <parameter type-id='0cb9f26e'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='340d2bbe'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='dfbcd05d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='8535200f'>
      <parameter type-id='d2062a15'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='c9dd5d44'>
      <parameter type-id='d2062a15'/>
      <parameter type-id='f9e60b74'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='2418ad33'>
      <parameter type-id='d2062a15'/>
      <parameter type-id='63e171df'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='1dbf75ce'>
      <parameter type-id='d856dc65'/>
      <parameter type-id='80f4b756'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='266c5437'>
      <parameter type-id='d856dc65'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='628fee4a'/>
      <parameter type-id='9a976093'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='f8c6e456'>
      <parameter type-id='d856dc65'/>
      <parameter type-id='f86868c3'/>
      <parameter type-id='1f04b9ed'/>
      <parameter type-id='6fd46218'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='5b299784'>
      <parameter type-id='d856dc65'/>
      <parameter type-id='f86868c3'/>
      <parameter type-id='6fd46218'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='ce26a20f'>
      <parameter type-id='d856dc65'/>
      <parameter type-id='f86868c3'/>
      <parameter type-id='d68a9731'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='f880ca14'>
      <parameter type-id='d856dc65'/>
      <parameter type-id='f9248dc5'/>
      <parameter type-id='dcff4332'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='389dd2d4'>
      <parameter type-id='d856dc65'/>
      <parameter type-id='8af95a84'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='1a91d439'>
      <parameter type-id='d856dc65'/>
      <parameter type-id='d0b14585'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='b3360c4d'>
      <parameter type-id='d856dc65'/>
      <parameter type-id='c59fde7e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9a976093'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='115748ae'>
      <parameter type-id='d856dc65'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='23f8e41c'/>
      <parameter type-id='deb4812d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='a15e3d9f'>
      <parameter type-id='d856dc65'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='1f04b9ed'/>
      <parameter type-id='deb4812d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='95168dcc'>
      <parameter type-id='d856dc65'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='51ec02f5'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='9341df93'>
      <parameter type-id='d856dc65'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='63e171df'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='e47604bb'>
      <parameter type-id='d856dc65'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='8acfc54a'>
      <parameter type-id='d856dc65'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='628fee4a'/>
      <parameter type-id='9a976093'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='b7292186'>
      <parameter type-id='62307ce8'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='4feed404'>
      <parameter type-id='62307ce8'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='78c01427'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='28077dad'>
      <parameter type-id='51ec02f5'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='6e6966e0'>
      <parameter type-id='d0fade7d'/>
      <parameter type-id='e1fc3d0c'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='905d770c'>
      <parameter type-id='d0fade7d'/>
      <parameter type-id='0cb9f26e'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='58077ba9'>
      <parameter type-id='d0fade7d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='9a18d0c8'>
      <parameter type-id='d0fade7d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='4aafb922'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='b22a7e65'>
      <parameter type-id='d0fade7d'/>
      <parameter type-id='f3e56d2a'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='f2813ad2'>
      <parameter type-id='57d86bad'/>
      <parameter type-id='dcff4332'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='51055c3b'>
      <parameter type-id='57d86bad'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='a6798dcc'/>
      <parameter type-id='5198b45e'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='aa4847b0'>
      <parameter type-id='9ec50bcc'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='e0a4b434'>
      <parameter type-id='9ec50bcc'/>
      <parameter type-id='d0fade7d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='204edc8c'>
      <parameter type-id='9ec50bcc'/>
      <parameter type-id='51ec02f5'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='d7d070c7'>
      <parameter type-id='9ec50bcc'/>
      <parameter type-id='e8def76c'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='f7cac4ee'>
      <parameter type-id='de45c4a2'/>
      <parameter type-id='38478a38'/>
      <parameter type-id='6fd46218'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='f8422226'>
      <parameter type-id='de45c4a2'/>
      <parameter type-id='d68a9731'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='5792d8a8'>
      <parameter type-id='70793efc'/>
      <parameter type-id='3c08cd57'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='19df4ea0'>
      <parameter type-id='70793efc'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='fc3022ad'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='2bb6f77b'>
      <parameter type-id='17e2852b'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='78c01427'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='923a6d93'>
      <parameter type-id='17e2852b'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b96527fb'/>
      <parameter type-id='e4ddeae2'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='d8b40300'>
      <parameter type-id='17e2852b'/>
      <parameter type-id='3ba6d806'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='4a024cd6'>
      <parameter type-id='17e2852b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3640dea6'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='3af50dae'>
      <parameter type-id='17e2852b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='1b9cc898'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='0801fd3d'>
      <parameter type-id='17e2852b'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='78c01427'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='44fa5db8'>
      <parameter type-id='e8def76c'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='275ede1d'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='80f4b756'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='d3f0ac30'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='7faca929'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='24672017'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='bc2b4f10'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='2c93dfc0'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='bc2b4f10'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='bc2b4f10'/>
      <parameter type-id='713a56f5'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='7fd53528'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='bc2b4f10'/>
      <parameter type-id='de45c4a2'/>
      <parameter type-id='21de167d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='39082ad0'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='bc2b4f10'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='bc2b4f10'/>
      <parameter type-id='713a56f5'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='e9f6a8f2'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='110a2ea2'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='66e7bfca'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='1b44a394'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='63e171df'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='40088258'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='e3479cba'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='ac6c9e06'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='f87e918c'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='d0fade7d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='5446cc04'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='51ec02f5'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='9a9a805c'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='57d86bad'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='c93b004b'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='de45c4a2'/>
      <parameter type-id='21de167d'/>
      <parameter type-id='a6370261'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='1d09fc12'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='de45c4a2'/>
      <parameter type-id='21de167d'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='bc2b4f10'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='a89d9489'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='de45c4a2'/>
      <parameter type-id='21de167d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='63e171df'/>
      <parameter type-id='3f12f1f5'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='083fd75e'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='de45c4a2'/>
      <parameter type-id='21de167d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='bc2b4f10'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='bccb4021'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='de45c4a2'/>
      <parameter type-id='a6798dcc'/>
      <parameter type-id='de45c4a2'/>
      <parameter type-id='21de167d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='f1f57175'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='de45c4a2'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='acaa71ac'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='70793efc'/>
      <parameter type-id='d2062a15'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5198b45e'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='a76dd278'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='70793efc'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='5198b45e'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='0aea23e6'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='5447852b'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='1298f022'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='289cefd2'>
      <parameter type-id='e8def76c'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='7876aa71'>
      <parameter type-id='90421557'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='3b11c2de'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8af95a84'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='7470042e'>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d631bb12'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='9efbfb11'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='a0ff617b'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='deb4812d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='23f196a3'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='dfbcd05d'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='bc50532c'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='67033b9a'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='41091495'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9369a299'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='abb48426'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9619da82'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='cf9d3016'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='0cb9f26e'/>
    </function-type>
    <function-type size-in-bits='64' id='ae2eaa42'>
      <return type-id='9c313c2d'/>
    </function-type>
    <function-type size-in-bits='64' id='7b5ced03'>
      <parameter type-id='0cb9f26e'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
