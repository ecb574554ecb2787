# Where the scene can no longer be asked for the mesh: give it a copy, so that the pointer stays valid.
s/std::move\(cloth\)/std::make_unique<decltype(cloth)::element_type>(*cloth)/
