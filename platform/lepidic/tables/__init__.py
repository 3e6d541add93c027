"""Tables as people save them, and as spreadsheets can safely open them."""
